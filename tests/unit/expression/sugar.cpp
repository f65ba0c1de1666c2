/* The macros of expression.h as C++17. */
#include <ambi/ambi.h>

template <typename T, typename = void> constexpr bool is_operand = false;
template <typename T>
constexpr bool is_operand<T, std::void_t<decltype(AMBI_OPERAND("", *static_cast<T *>(nullptr)))>> = true;

static_assert(is_operand<bool> && is_operand<const double *> && is_operand<float[4]> && is_operand<size_t>);
static_assert(!is_operand<ambi_buffer *> && !is_operand<void *> && !is_operand<float **>);

extern "C" ambi_status axpy_in_cxx(ambi_queue *on, uint32_t *y, uint32_t a, const uint32_t *x, size_t count) {
    return AMBI_EVALUATE(on, "y = a * x + y", count, AMBI_NAMED(y), AMBI_NAMED(a), AMBI_OPERAND("x", x));
}
