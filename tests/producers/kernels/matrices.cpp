// joint_matrix, for DPC++. See tests/support/products.h.
#include <sycl/sycl.hpp>

using namespace sycl::ext::oneapi::experimental::matrix;
namespace intel = sycl::ext::intel::experimental::matrix;
using bfloat16 = sycl::ext::oneapi::bfloat16;

constexpr size_t room = 2048;

template <class T> auto in_global(T *pointer) {
    return sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::no>(pointer);
}

// The rows of a and c are held as an array of two matrices.
template <int lanes, class T, class Held, class Sum, int m, int n, int k, layout b_layout> struct product {
    Sum *d;
    Held *a, *b;
    Sum *c;
    unsigned gap;

    [[sycl::reqd_sub_group_size(lanes)]] void operator()(sycl::nd_item<1> item) const {
        auto group = item.get_sub_group();
        size_t first = group.get_group_linear_id() * room;
        size_t b_line = b_layout == layout::col_major ? k : b_layout == layout::row_major ? n : n * 4 / sizeof(Held);
        joint_matrix<sycl::sub_group, T, use::a, m, k, layout::row_major> left[2];
        joint_matrix<sycl::sub_group, T, use::b, k, n, b_layout> right;
        joint_matrix<sycl::sub_group, Sum, use::accumulator, m, n> sums[2];
        joint_matrix_load(group, right, in_global(b + first), b_line + gap);
        if constexpr (std::is_same_v<T, precision::tf32>)
            joint_matrix_apply(group, right, [](float &x) { x = round_to_tf32(x); });
#pragma unroll
        for (size_t i = 0; i < 2; i++) {
            joint_matrix_load(group, left[i], in_global(a + first + i * m * (k + gap)), k + gap);
            if constexpr (std::is_same_v<T, precision::tf32>)
                joint_matrix_apply(group, left[i], [](float &x) { x = round_to_tf32(x * 1.0002F); });
            joint_matrix_load(group, sums[i], in_global(c + first + i * m * (n + gap)), n + gap, layout::row_major);
        }
        for (size_t i = 0; i < 2; i++) {
            joint_matrix_mad(group, sums[i], left[i], right, sums[i]);
            intel::joint_matrix_apply(group, sums[i],
                                      [=](Sum &x, size_t row, size_t column) { x += 2 * (i * m + row) + column; });
            joint_matrix_store(group, sums[i], in_global(d + first + i * m * (n + gap)), n + gap, layout::row_major);
        }
    }
};

// Its B comes from an accumulator, element by element, and loads stop at the edges of smaller matrices.
struct copying {
    float *d;
    bfloat16 *a;
    float *b, *c;
    unsigned gap;

    void operator()(sycl::nd_item<1> item) const {
        auto group = item.get_sub_group();
        size_t first = group.get_group_linear_id() * room;
        joint_matrix<sycl::sub_group, bfloat16, use::a, 16, 16, layout::row_major> left;
        joint_matrix<sycl::sub_group, bfloat16, use::b, 16, 16, layout::row_major> right;
        joint_matrix<sycl::sub_group, float, use::accumulator, 16, 16> sum;
        joint_matrix_fill(group, right, bfloat16(1));
        intel::joint_matrix_load_checked(group, left, in_global(a + first), 9 + gap, 10, 9, 0, 0);
        intel::joint_matrix_load_checked(group, sum, in_global(b + first), 13 + gap, layout::row_major, 9, 13, 0, 0);
        joint_matrix_copy(group, sum, right);
        intel::joint_matrix_load_checked(group, sum, in_global(c + first), 13 + gap, layout::row_major, 10, 13, 0, 0);
        joint_matrix_mad(group, sum, left, right, sum);
        intel::joint_matrix_apply(group, sum, [](float &x, size_t row, size_t column) { x += 2 * row + column; });
        intel::joint_matrix_store_checked(group, sum, in_global(d + first), 13 + gap, layout::row_major, 10, 13, 0, 0);
    }
};

class halves;
class packed_bfloats;
class rounded;
class packed_bytes;
class odd_halves;
class copied;

void submit(sycl::queue &queue, sycl::nd_range<1> range) {
    using sycl::half;
    queue.parallel_for<halves>(range, product<32, half, half, float, 16, 16, 16, layout::row_major>{});
    queue.parallel_for<packed_bfloats>(range,
                                       product<16, bfloat16, bfloat16, float, 8, 16, 16, layout::ext_intel_packed>{});
    queue.parallel_for<rounded>(range, product<32, precision::tf32, float, float, 16, 16, 8, layout::col_major>{});
    queue.parallel_for<packed_bytes>(range, product<32, int8_t, int8_t, int, 8, 16, 32, layout::ext_intel_packed>{});
    queue.parallel_for<odd_halves>(range, product<32, half, half, float, 7, 13, 16, layout::col_major>{});
    queue.parallel_for<copied>(range, copying{});
}
