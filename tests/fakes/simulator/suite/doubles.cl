/* A module that only a device with 64-bit floating point can build. */

kernel void halve(global double *value) {
    *value /= 2;
}
