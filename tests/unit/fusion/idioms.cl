/* Ways in which people write "my own words", which only an optimiser makes plain. In a row of 64 work-items with
 * n = 48, each kernel changes words 4 * id to 4 * id + 3 of the first 48 work-items, or some of those. Past them it
 * would take a neighbour's. */

#define KERNEL(name) kernel void name(global uint *data, uint n)
#define ID ((uint)get_global_id(0))
#define BUMP(index) (data[index] = data[index] * 3 + 1)

/* It only fits the others while their guards hold: further work-items have their words the other way round. */
KERNEL(reference) {
    if (ID < n)
        ((global uint4 *)data)[ID] += 7;
    else
        ((global uint4 *)data)[63 + n - ID] += 9;
}

/* ---- Guards ---- */

KERNEL(early_return) {
    uint i = ID;
    if (i >= n) return;
    uint j = 4 * i;
    BUMP(j);
}

KERNEL(return_from_a_scope) {
    uint j;
    {
        uint i = ID;
        if (i >= n) return;
        j = 4 * i;
    }
    BUMP(j);
}

KERNEL(either_way) {
    if (ID < 8 || ID < n) BUMP(4 * ID);
}

KERNEL(kept_in_a_bool) {
    bool inside = ID >= 2 && ID < n;
    if (inside) BUMP(4 * ID);
}

KERNEL(kept_in_an_int) {
    int outside = (ID >= n) | (ID < 2);
    if (!outside) BUMP(4 * ID);
}

static bool is_inside(uint i, uint n) {
    if (i < 1) return false;
    if (i >= n) return false;
    return true;
}

KERNEL(asks_a_helper) {
    if (is_inside(ID, n)) BUMP(4 * ID);
}

static uint stride_for(uint n) {
    if (n < 8) return 1;
    if (n < 16) return 2;
    return 4;
}

KERNEL(several_returns) {
    if (ID < n) BUMP(stride_for(n) * ID);
}

KERNEL(switches) {
    uint word = 5;
    switch (n) {
    case 1: word = 9; break;
    case 48: word = 2; break;
    }
    if (ID < n) BUMP(4 * ID + word);
}

/* ---- Arithmetic ---- */

KERNEL(row_and_column) {
    int i = ID, y = i / (int)n, x = i % (int)n;
    if (ID < n) BUMP(4 * (y * (int)n + x));
}

KERNEL(high_and_low_bits) {
    if (ID < n) BUMP(4 * (ID >> 3 << 3 | (ID & 7)));
}

KERNEL(bytes_to_words) {
    if (ID < n) BUMP((16 * ID + 9) / sizeof(uint));
}

/* ---- Structs and vectors ---- */

typedef struct {
    uint first, count;
} span;

static span span_of(uint i) {
    return (span){4 * i, 4};
}

static uint last_of(span words) {
    return words.first + words.count - 1;
}

KERNEL(structs_by_value) {
    span words = span_of(ID), copy = words;
    if (ID < n) BUMP(last_of(copy));
}

static void locate(uint *word, bool *inside, uint n) {
    *word = 4 * ID;
    *inside = false;
    if (ID < n) *inside = true;
}

KERNEL(results_by_address) {
    uint word;
    bool inside;
    locate(&word, &inside, n);
    if (inside) BUMP(word);
}

typedef struct {
    global uint *words;
    uint pitch;
} matrix;

static global uint *row_of(const matrix *self, uint row) {
    return self->words + row * self->pitch;
}

KERNEL(pointer_in_a_struct) {
    matrix rows = {data, 4};
    if (ID < n) row_of(&rows, ID)[1] += 5;
}

KERNEL(small_array) {
    uint at[2] = {ID, 2};
    at[0] *= 4;
    if (ID < n) BUMP(at[0] + at[1]);
}

KERNEL(first_values) {
    span words = {0};
    const uint skips[] = {7, 1};
    words.count = 4 * ID;
    if (ID < n) BUMP(words.first + words.count + skips[1]);
}

KERNEL(vector_of_ids) {
    int2 at = (int2)(ID, get_global_id(1));
    if (at.x < n) BUMP(at.y * 1000 + 4 * at.x);
}

KERNEL(vector_arithmetic) {
    uint2 at;
    at.x = ID;
    at.y = 1;
    at = at * (uint2)(4, 2) + 1;
    if (ID < n) BUMP(at.yx.y + at.y - 2);
}

/* ---- Loops with a constant count ---- */

KERNEL(four_each) {
    if (ID >= n) return;
    for (int k = 0; k < 4; k++) BUMP(4 * ID + k);
}

KERNEL(bound_in_the_loop) {
    for (uint k = 0; k < 4; k++) {
        uint i = 4 * ID + k;
        if (i >= 4 * n) break;
        BUMP(i);
    }
}

KERNEL(two_by_two) {
    for (size_t y = 0; y < 2; y++)
        for (int x = 1; x >= 0; x--)
            if (ID < n) BUMP(4 * ID + 2 * y + x);
}

KERNEL(tests_last) {
    uint k = 0;
    do {
        if (ID < n) BUMP(4 * ID + k);
    } while (++k < 4);
}

static void bump_words(global uint *word, int count) {
    while (count-- > 0) *word++ += count;
}

KERNEL(walks_a_pointer) {
    if (ID < n) bump_words(data + 4 * ID, 4);
}

/* ---- These reach one word too far, or one work-item ---- */

KERNEL(five_each) {
    if (ID >= n) return;
    for (int k = 0; k <= 4; k++) data[4 * ID + k] = 1;
}

KERNEL(tests_too_late) {
    uint k = 0;
    do {
        if (ID < n) data[4 * ID + k] = 1;
    } while (k++ < 4);
}

KERNEL(other_width) {
    if (ID < n) data[4 * (ID / 8 * 8 + ID % 16)] = 1;
}

KERNEL(after_the_loop) {
    uint k = 0;
    while (k < 4) k++;
    if (ID < n) data[4 * ID + k] = 1;
}

KERNEL(growing_step) {
    uint word = 4 * ID;
    for (uint k = 0; k < 4; word += k, k += 1)
        if (ID < n) data[word + k / 3] = 1;
}

KERNEL(one_more_way) {
    if (ID < n || data[0] == 5) data[4 * ID] = 1;
}

KERNEL(changed_on_one_path) {
    span words = span_of(ID);
    if (n > 8) words.count = 5;
    if (ID < n) data[last_of(words)] = 1;
}

KERNEL(changed_after_the_copy) {
    span words = {4 * ID, 5}, copy = words;
    words.count = 4;
    if (ID < n) data[last_of(copy)] = words.count;
}

KERNEL(changed_in_the_last_turn) {
    span words = span_of(ID);
    for (uint k = 0; k < n; k++) {
        if (ID < n) data[last_of(words)] = 1;
        words.count = 5;
    }
}

KERNEL(changed_at_some_index) {
    uint at[2] = {4 * ID, 0};
    at[n / 32] = 4;
    if (ID < n) data[at[0] + at[1]] = 1;
}
