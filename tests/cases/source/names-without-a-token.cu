//@ out int c[4]
//@ k<<<1, 4>>>(c)
//@ expect c = 1 + 20 + 3000 + 40000
#include <cuda.h>

#define CAT(a, b) a##b
constexpr int N1 = 1;
constexpr int operator""_k(unsigned long long thousands) { return 1000 * thousands; }

template <class T>
struct Whole {
  __device__ Whole(T from) : value(from) {}
  T value;
};
Whole(double) -> Whole<int>;

#if defined(__NVCC__) && CUDA_VERSION >= 11000 && CUDART_VERSION >= 11000
constexpr int kUnderNvcc = 40000;
#else
constexpr int kUnderNvcc = 0;
#endif

__global__ void k(int* c) { c[threadIdx.x] = CAT(N, 1) + 2 * Whole(10.5).value + 3_k + kUnderNvcc; }
