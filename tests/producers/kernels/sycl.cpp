// Kernels for DPC++. Each has the name of its class, and what it captures as parameters, in the order of first use.
#include <cassert>
#include <cmath>
#include <complex>
#include <cstring>
#include <sycl/sycl.hpp>

namespace experimental = sycl::ext::oneapi::experimental;

class maths;
class complexes;
class reversed;
class summed;
class listed;
class spoken;
class made;
class called;

struct node {
    node *next;
    int value;
};

struct shape {
    SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(experimental::indirectly_callable) virtual int area(int side) const = 0;
};

struct square : shape {
    SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(experimental::indirectly_callable) int area(int side) const override {
        return side * side;
    }
};

struct triangle : shape {
    SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(experimental::indirectly_callable) int area(int side) const override {
        return side * side / 2;
    }
};

void submit(sycl::queue queue, float *floats, int *integers, const node *list, shape *shapes, int limit) {
    queue.single_task<maths>([=] {
        int exponent;
        floats[0] = std::erf(floats[0]);
        floats[1] = std::frexp(floats[1], &exponent) + float(exponent);
        floats[2] = sycl::ext::oneapi::bfloat16(floats[2]);
        std::memcpy(floats + 4, floats, size_t(floats[3]));
    });
    queue.single_task<complexes>([=] {
        std::complex<float> product =
            std::complex<float>(floats[0], floats[1]) * std::complex<float>(floats[2], floats[3]);
        floats[0] = product.real();
        floats[1] = product.imag();
        floats[2] = std::abs(product);
    });
    queue.parallel_for<reversed>(sycl::nd_range<1>(32, 16), [=](sycl::nd_item<1> item) {
        int &own = integers[item.get_global_id(0)];
        auto &tile = *sycl::ext::oneapi::group_local_memory_for_overwrite<node[16]>(item.get_group());
        tile[item.get_local_id(0)].value = own;
        assert(own < limit);
        sycl::group_barrier(item.get_group());
        own = tile[15 - item.get_local_id(0)].value;
    });
    queue.parallel_for<summed>(sycl::nd_range<1>(32, 16), [=](sycl::nd_item<1> item) {
        int &own = integers[item.get_global_id(0)];
        own = sycl::reduce_over_group(item.get_group(), own, sycl::plus<>()) +
              1000 * sycl::reduce_over_group(item.get_group(), own, sycl::bit_or<>());
    });
    queue.single_task<listed>([=] {
        integers[0] = 0;
        for (const node *at = list; at; at = at->next) integers[0] += at->value;
    });
    queue.single_task<spoken>([=] { experimental::printf("%s %lld %zu\n", "sycl", -(1LL << limit), sizeof(long)); });
    queue.parallel_for<made>(sycl::nd_range<1>(2, 1), [=](sycl::nd_item<1> item) {
        if (item.get_global_id(0) == 0)
            new (shapes) square;
        else
            new (shapes + 1) triangle;
    });
    queue.parallel_for<called>(sycl::nd_range<1>(2, 1), experimental::properties{experimental::assume_indirect_calls},
                               [=](sycl::nd_item<1> item) {
                                   int &own = integers[item.get_global_id(0)];
                                   own = shapes[item.get_global_id(0)].area(own);
                               });
}
