/* Complex numbers as pairs of floats or doubles. */
#pragma once
#pragma clang system_header

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __AMBI_COMPLEX(C, T, f)                                                                                        \
    __AMBI_ANYWHERE C make_##C(T real, T imaginary) { return {real, imaginary}; }                                      \
    __AMBI_ANYWHERE T cuCreal##f(C a) { return a.x; }                                                                  \
    __AMBI_ANYWHERE T cuCimag##f(C a) { return a.y; }                                                                  \
    __AMBI_ANYWHERE T cuCabs##f(C a) { return hypot(a.x, a.y); }                                                       \
    __AMBI_ANYWHERE C cuConj##f(C a) { return {a.x, -a.y}; }                                                           \
    __AMBI_ANYWHERE C cuCadd##f(C a, C b) { return {a.x + b.x, a.y + b.y}; }                                           \
    __AMBI_ANYWHERE C cuCsub##f(C a, C b) { return {a.x - b.x, a.y - b.y}; }                                           \
    __AMBI_ANYWHERE C cuCmul##f(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }                   \
    __AMBI_ANYWHERE C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }                               \
    __AMBI_ANYWHERE C cuCdiv##f(C a, C b) {                                                                            \
        T scale = 1 / (fabs(b.x) + fabs(b.y)); /* keeps the squares in range */                                        \
        C unit = {b.x * scale, -b.y * scale}, product = cuCmul##f(C{a.x * scale, a.y * scale}, unit);                  \
        T norm = unit.x * unit.x + unit.y * unit.y;                                                                    \
        return {product.x / norm, product.y / norm};                                                                   \
    }

__AMBI_COMPLEX(cuFloatComplex, float, f)
__AMBI_COMPLEX(cuDoubleComplex, double, )

__AMBI_ANYWHERE cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
__AMBI_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return {a.x, a.y}; }
__AMBI_ANYWHERE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return {(float)a.x, (float)a.y}; }
