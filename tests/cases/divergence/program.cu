// The second launch goes by what the first one wrote.
#include <cstdio>

template <int Step> __global__ void mark(int* flags, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) flags[i] = i / Step % 2;
}

__global__ void flip(int* flags) {
  int i = threadIdx.x;
  flags[i] = flags[i] ? 0 : 1;
}

int main() {
  int* flags;
  cudaMalloc(&flags, 200 * sizeof(int));
  mark<48><<<4, 64>>>(flags, 200);
  flip<<<1, 192>>>(flags);
  if (cudaFree(flags) != cudaSuccess) std::puts("failed");
}
