typedef struct {
    char tag;
    int value;
} item;

constant int weights[2] = {100, 1000};

int weigh(global const item *items, int index) {
    return items[index].value * weights[0];
}

void store(global int *to, int value) {
    *to = value;
}
