// Kernels in plain C++: one makes objects in a buffer, and another calls their virtual functions.

#define KERNEL extern "C" __attribute__((device_kernel))

inline void *operator new(__SIZE_TYPE__, void *place) {
    return place;
}

struct shape {
    virtual ~shape() = default;
    virtual int area(int side) const = 0;
};

struct square : shape {
    int area(int side) const override {
        return side * side;
    }
};

struct framed : shape {
    const shape *inner;

    explicit framed(const shape *inner) : inner(inner) {
    }

    int area(int side) const override {
        return inner->area(side) + 1;
    }
};

// A square, and then each object frames the one before.
KERNEL void made(framed *objects, int count) {
    const shape *last = new (objects) square;
    for (int i = 1; i < count; i++) last = new (objects + i) framed(last);
}

KERNEL void called(int *number, const framed *objects, int index) {
    const shape *chosen = objects + index;
    *number = chosen->area(*number);
}
