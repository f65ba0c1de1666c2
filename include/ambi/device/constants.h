/* Specialisation constants for OpenCL C and C++ for OpenCL: values that the host may set when it loads the module.
 *
 *     int tile = AMBI_CONSTANT(int, 7, 16);
 *
 * This gives the constant with the id 7, or 16 where the host sets none. The id and the default must be constant
 * expressions, and the type a scalar. To the compiler the result is no constant expression, so it cannot size an array.
 * To the driver it is a constant like any other. */
#ifndef AMBI_DEVICE_CONSTANTS_H
#define AMBI_DEVICE_CONSTANTS_H

#pragma clang system_header

#define AMBI_CONSTANT(type, id, default_value) __spirv_SpecConstant((int)(id), (type)(default_value))

bool __attribute__((overloadable)) __spirv_SpecConstant(int, bool);
char __attribute__((overloadable)) __spirv_SpecConstant(int, char);
uchar __attribute__((overloadable)) __spirv_SpecConstant(int, uchar);
short __attribute__((overloadable)) __spirv_SpecConstant(int, short);
ushort __attribute__((overloadable)) __spirv_SpecConstant(int, ushort);
int __attribute__((overloadable)) __spirv_SpecConstant(int, int);
uint __attribute__((overloadable)) __spirv_SpecConstant(int, uint);
long __attribute__((overloadable)) __spirv_SpecConstant(int, long);
ulong __attribute__((overloadable)) __spirv_SpecConstant(int, ulong);
float __attribute__((overloadable)) __spirv_SpecConstant(int, float);
#ifdef cl_khr_fp64
double __attribute__((overloadable)) __spirv_SpecConstant(int, double);
#endif

#endif
