/* Kernels in plain C, which knows no address spaces. */

#define KERNEL __attribute__((device_kernel))

int printf(const char *format, ...);
void *memmove(void *to, const void *from, __SIZE_TYPE__ size);
float erff(float x);
double hypot(double x, double y);
long lroundf(float x);

int calls;

static __attribute__((noinline)) int doubled(int x) {
    calls++;
    return 2 * x;
}

static __attribute__((noinline)) int negated(int x) {
    calls += 10;
    return -x;
}

int (*steps[])(int) = {doubled, negated, 0};

KERNEL void stepped(int *numbers, int step) {
    numbers[0] = steps[step](numbers[0]);
    numbers[1] = calls;
}

KERNEL void maths(float *numbers, int bytes) {
    numbers[0] = erff(numbers[0]);
    numbers[1] = (float)hypot(numbers[1], 4);
    numbers[2] = (float)lroundf(numbers[2]);
    memmove(numbers + 1, numbers, bytes);
}

KERNEL void spoken(int shift) {
    static const char *const names[] = {"even", "odd"};
    if (shift > 62) __builtin_trap();
    printf("%s %-5s| %lld\n", shift ? "c" : "?", names[shift % 2], -(1LL << shift));
}
