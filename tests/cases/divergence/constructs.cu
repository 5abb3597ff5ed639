// Each launch has four warps, the last of 8 threads. A kernel's name ends in how many of them diverge.

//@ int out[104]
//@ in int data[104] = i < 40 ? 1 : 0
//@ straight0<<<1, 104>>>(out)
//@ guard1<<<1, 104>>>(out, 100)
//@ guard0<<<1, 104>>>(out, 64)
//@ earlyReturn1<<<1, 104>>>(out, 40)
//@ wholeCondition0<<<1, 104>>>(out)
//@ elseIf2<<<1, 104>>>(out)
//@ choose1<<<1, 104>>>(out)
//@ chainOfChoices2<<<1, 104>>>(out)
//@ outsideCondition0<<<1, 104>>>(out)
//@ whileLoop3<<<1, 104>>>(out)
//@ doLoop1<<<1, 104>>>(out)
//@ strideLoop1<<<1, 104>>>(out, 150)
//@ breaks1<<<1, 104>>>(out)
//@ overArray0<<<1, 104>>>(out)
//@ overRange1<<<1, 104>>>(out, 150)
//@ declaresInIf3<<<1, 104>>>(out, data)
//@ declaresInLoops2<<<1, 104>>>(out, data)
//@ convertsDeclared0<<<1, 104>>>(out)
//@ switches0<<<1, 104>>>(out)
//@ macros2<<<1, 104>>>(out)
//@ madeByMacro1<<<1, 104>>>(out)
//@ templated1<int, 40><<<1, 104>>>(out)
//@ calls3<<<1, 104>>>(out)
//@ inHeader1<<<1, 104>>>(out)
//@ ofData1<<<1, 104>>>(out, data)
//@ afterSplit1<<<1, 104>>>(out)
//@ unknownToClang2<<<1, 104>>>(out)
//@ spinsOnLock4<<<1, 104>>>(out)

#include <cuda_fp16.h>

#include "helpers.cuh"

#define T ((int)threadIdx.x)
#define EACH(k, n) for (int k = 0; k < (n); ++k)
#define LEAVE_IF(test) do { if (test) return; } while (0)
#define TWO_KERNELS(a, b) \
  __global__ void a(int* out) { if (T < 5) out[T] = 1; } \
  __global__ void b(int* out) { if (T < 32) out[T] = 1; }

__global__ void straight0(int* out) { out[T] = min(T, 40); }
__global__ void guard1(int* out, int n) { if (T < n) out[T] = 1; }
__global__ void guard0(int* out, int n) { if (T < n) out[T] = 1; }
__global__ void earlyReturn1(int* out, int n) {
  if (T >= n) return;
  if (T < 64) out[T] = 1;
}
__global__ void wholeCondition0(int* out) {
  if (T % 2 == 0 || T >= 0) out[T] = 1;
  if (T % 2 == 0 && T % 2 == 1) out[T] = 2;
}
__global__ void elseIf2(int* out) {
  if (T < 10) out[T] = 1;
  else if (T < 70) out[T] = 2;
}
__global__ void choose1(int* out) { out[T] = T < 40 ? 1 : 2; }
__global__ void chainOfChoices2(int* out) { (T < 10 ? out[T] : out[T]) = T < 32 ? 0 : T < 70 ? 1 : 2; }
__global__ void outsideCondition0(int* out) {
  constexpr int kRows = sizeof(int) > 2 ? 2 : 1;
  int own[kRows > 1 ? kRows : 1] = {};
  own[1] = T % 2 == 0 && T > 3;
  out[T] = own[1];
}
__global__ void whileLoop3(int* out) {
  int left = T / 16;
  while (left > 0) --left;
  out[T] = left;
}
__global__ void doLoop1(int* out) {
  int left = T == 33 ? 3 : 1;
  do --left; while (left > 0);
  out[T] = left;
}
__global__ void strideLoop1(int* out, int n) {
  for (int i = T; i < n; i += blockDim.x) out[T] = i;
}
__global__ void breaks1(int* out) {
  for (int k = 0;; ++k) {
    if (k == 2 || T == 70) break;
    out[T] = k;
  }
}
__global__ void overArray0(int* out) {
  int own[3] = {1, 2, T};
  for (int& each : own) each += 1;
  for (const auto each : own) out[T] += each;
}

struct Strided {
  struct At {
    int i;
    __device__ int operator*() const { return i; }
    __device__ void operator++() { i += blockDim.x; }
    __device__ bool operator!=(int end) const { return i < end; }
  };
  int n;
  __device__ At begin() const { return {T}; }
  __device__ int end() const { return n; }
};
__global__ void overRange1(int* out, int n) {
  for (int i : Strided{n}) out[T] = i;
}
__global__ void declaresInIf3(int* out, const int* data) {
  if (int k = data[T]) out[T] = k;
  if (int k = T - 3; k > 0) out[T] = k;
  if (const auto k{T - 70}) out[T] = k;
}
__global__ void declaresInLoops2(int* out, const int* data) {
  int left = data[T];
  while (int k = left--) out[T] = k;
  for (left = T == 100; bool more = left; --left) out[T] = more;
}
__global__ void convertsDeclared0(int* out) {
  if (int k = T / 32.0f) out[T] = k;
}
__global__ void switches0(int* out) {
  switch (T) {
    case 3: out[T] = 1; break;
    case 40:
    default:
      switch (T / 32) { case 2: out[T] = 2; }
  }
}
__global__ void macros2(int* out) {
  LEAVE_IF(T > 100);
  EACH(k, 2) out[T] = SMALLER(T, 10);
}
TWO_KERNELS(madeByMacro1, alsoMadeByMacro)

template <class A, class B> constexpr bool kSameSize = sizeof(A) == sizeof(B);
template <class V, int N> __global__ void templated1(V* out) {
  if constexpr (N > 0) {
    if (V(T) < N) out[T] = kSameSize<V, float> ? 1 : 2;
  }
}

struct Capped {
  int value;
  __device__ Capped(int given) : value(given > 3 ? 3 : given) {}
};
constexpr __host__ __device__ int distance(int a, int b) { return a < b ? b - a : a - b; }
__global__ void calls3(int* out) {
  const auto late = [](int t) { if (t > 70) return 1; return 0; };
  out[T] = Capped(T).value + distance(T, 40) + late(T) + distance(1, 2);
}
__global__ void inHeader1(int* out) { out[T] = clampAt(T, 40); }
__global__ void ofData1(int* out, const int* data) { if (data[T]) out[T] = 1; }
__global__ void afterSplit1(int* out) {
  if (T < 16) out[T] = 1;
  __syncthreads();
  if (T / 32 == 1) out[T] = 2;
}
__global__ void unknownToClang2(int* out) {
  const __half2 pair = __floats2half2_rn(T, 0);
  if (__hlt(pair.x, __float2half(10))) out[T] = 1;
  out[T] += __low2float(pair) < 40 ? 1 : 2;
}

__device__ int lock;
__global__ void spinsOnLock4(int* out) {
  while (atomicCAS(&lock, 0, 1) != 0) {}
  __threadfence();
  out[0] += 1;
  __threadfence();
  atomicExch(&lock, 0);
}
