// Included ahead of every source. nvcc brings the C library along with cuda_runtime.h, so kernels use these names
// whether or not they include anything; NVRTC has the functions built in but few of the types and macros.
#pragma once
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

// nvcc still takes this word; NVRTC does not in C++20.
#define register

// nvcc has these built in, and NVRTC does not.
#define __builtin_memcpy memcpy
#define __builtin_memset memset

// Host code is blanked, but `using namespace thrust` stays, since part of Thrust is for device code.
namespace thrust {}
