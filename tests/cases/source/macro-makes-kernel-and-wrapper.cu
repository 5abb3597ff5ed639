//@ out int a[32]
//@ twice<<<1, 32>>>(a)
//@ expect a = 2 * i
#include <vector>

#define DEFINE(name, factor)                                              \
  extern "C" __global__ void name(int* a) { a[threadIdx.x] = factor * threadIdx.x; } \
  std::vector<int> call_##name(int* a) {                                  \
    name<<<1, 32>>>(a);                                                   \
    return std::vector<int>(32);                                          \
  }
DEFINE(twice, 2)
DEFINE(thrice, 3)
