/* A format with everything in it that could break out of a string. */
kernel void speak(int number) {
    printf("\"%d\" \\ ?\?/ %s %.1f %v2hlu 100%% %+v3hhd %.1v2hlf\n", number, "*/ ok", 0.5f * number, (uint2)(10, 255),
           (char3)(number, 0, 1), (float2)(number, 2));
}
