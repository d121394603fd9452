// The body of nvcc_dialect.h. Only a file that is included can be a system header.
#pragma clang system_header

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <new>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <type_traits>
#include <utility>

// Clang defines it as nothing, which `#if` refuses.
#undef __CUDACC__
#define __CUDACC__ 1
// __NVCC__ stays undefined: the toolkit's own headers would then use builtins that Clang lacks.
#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_API_VER_MAJOR__ __CUDACC_VER_MAJOR__
#define __CUDA_API_VER_MINOR__ __CUDACC_VER_MINOR__
#define __NVCC_DIAG_PRAGMA_SUPPORT__ 1

// The command defines it, so that cuRAND's names and macros reach only the files that include cuRAND.
#undef CURAND_MTGP32_KERNEL_H

#define _CG_CLUSTER_INTRINSICS_AVAILABLE

#undef __managed__
#define __managed__ __attribute__((device, annotate("cuvet_managed")))
// The plugin's attribute also allows a variable with a constructor.
#undef __shared__
#define __shared__ __attribute__((cuvet_shared))

#define CUVET_MIN_MAX(Side, Result, Left, Right) \
    Side Result min(Left, Right);                \
    Side Result max(Left, Right);
#define CUVET_INTEGER_MIN_MAX(Type)                                      \
    CUVET_MIN_MAX(__host__, Type, Type, Type)                            \
    CUVET_MIN_MAX(__host__, unsigned Type, unsigned Type, unsigned Type) \
    CUVET_MIN_MAX(__host__, unsigned Type, Type, unsigned Type)          \
    CUVET_MIN_MAX(__host__, unsigned Type, unsigned Type, Type)
CUVET_INTEGER_MIN_MAX(int)
CUVET_INTEGER_MIN_MAX(long)
CUVET_INTEGER_MIN_MAX(long long)
CUVET_MIN_MAX(__host__, float, float, float)
CUVET_MIN_MAX(__host__, double, double, double)
CUVET_MIN_MAX(__host__, double, float, double)
CUVET_MIN_MAX(__host__, double, double, float)
#undef CUVET_INTEGER_MIN_MAX
#undef CUVET_MIN_MAX

__host__ unsigned umin(unsigned, unsigned);
__host__ unsigned umax(unsigned, unsigned);
__host__ long long llmin(long long, long long);
__host__ long long llmax(long long, long long);
__host__ unsigned long long ullmin(unsigned long long, unsigned long long);
__host__ unsigned long long ullmax(unsigned long long, unsigned long long);

// CUDA's own mathematical functions exist on the host too.
#define CUVET_HOST_MATH(name)     \
    __host__ double name(double); \
    __host__ float name##f(float);
CUVET_HOST_MATH(rcbrt)
CUVET_HOST_MATH(erfinv)
CUVET_HOST_MATH(erfcinv)
CUVET_HOST_MATH(erfcx)
CUVET_HOST_MATH(normcdf)
CUVET_HOST_MATH(normcdfinv)
#if !__GLIBC_PREREQ(2, 41)
CUVET_HOST_MATH(sinpi)
CUVET_HOST_MATH(cospi)
#endif
#if !__GLIBC_PREREQ(2, 42)
CUVET_HOST_MATH(rsqrt)
#endif
#undef CUVET_HOST_MATH

__device__ float __tanhf(float);

// Loads and stores with a cache hint. An overload that Clang does declare is preferred to these.
#define CUVET_HINTED_LOAD(name) template <typename T> __device__ T name(const T *);
#define CUVET_HINTED_STORE(name) template <typename T> __device__ void name(T *, typename std::remove_cv<T>::type);
CUVET_HINTED_LOAD(__ldca)
CUVET_HINTED_LOAD(__ldcg)
CUVET_HINTED_LOAD(__ldcs)
CUVET_HINTED_LOAD(__ldcv)
CUVET_HINTED_LOAD(__ldlu)
CUVET_HINTED_STORE(__stcg)
CUVET_HINTED_STORE(__stcs)
CUVET_HINTED_STORE(__stwb)
CUVET_HINTED_STORE(__stwt)
#undef CUVET_HINTED_LOAD
#undef CUVET_HINTED_STORE

// Removed in CUDA 13, and common in older programs.
#if CUDA_VERSION >= 13000
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#endif
