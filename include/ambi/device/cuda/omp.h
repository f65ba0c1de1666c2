/* For host code. nvcc takes this header from GCC, and clang has one only if its OpenMP library is installed. */
#pragma once
#pragma clang system_header

#if __has_include_next(<omp.h>)
#include_next <omp.h>
#else
int omp_get_max_threads(), omp_get_num_procs(), omp_get_num_threads(), omp_get_thread_num(), omp_in_parallel();
void omp_set_dynamic(int), omp_set_nested(int), omp_set_num_threads(int);
double omp_get_wtick(), omp_get_wtime();
#endif
