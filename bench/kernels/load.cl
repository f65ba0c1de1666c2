/* Small kernels that all differ. Programs.cmake appends a MIX_KERNEL() for each; the host includes the function. */

static inline unsigned mix_word(unsigned word, unsigned number, unsigned rounds) {
    for (unsigned i = 0; i < rounds; i++) {
        word = word * (2 * number + 3) + i;
        word ^= word >> (number % 13 + 7);
    }
    return word;
}

#define MIX_KERNEL(number)                                                                                             \
    kernel void mix_##number(global uint *words, uint rounds) {                                                        \
        size_t i = get_global_id(0);                                                                                   \
        words[i] = mix_word(words[i], number, rounds);                                                                 \
    }
