/* Both files have these, and so both define twice(). */
typedef struct {
    int low, high;
} pair;

extern constant int weights[];
int weigh(global const int *values, pair bounds, int *count);

inline int twice(int x) {
    return 2 * x;
}
