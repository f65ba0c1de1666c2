/* Initial values that hold addresses, within and between the constant and the global space. */

constant int primes[] = {2, 3, 5, 7};
constant int *constant last_prime = &primes[3];
constant int *constant *constant to_last_prime = &last_prime;

global int counts[3] = {10, 20, 30};
global int *constant middle_count = &counts[1];
constant int *global next_prime = primes;

struct __attribute__((packed)) link {
    char tag;
    global int *target;
};
global struct link to_last_count = {'l', &counts[2]};

kernel void follow(global int *out, constant int *step) {
    out[0] = **to_last_prime;
    out[1] = *middle_count += *step;
    out[2] = *next_prime++;
    out[3] = *to_last_count.target += *step;
    if (*step < 0) printf("%s\n", "the step is negative");
}

kernel void sum_counts(global int *out, int index) {
    out[get_global_id(0)] = counts[index] + counts[index + 1];
}
