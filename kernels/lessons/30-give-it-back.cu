// Give memory back
// Memory from cudaMalloc stays taken until cudaFree, even when the pointer to it is gone. A function that allocates
// on every call and never frees works in a short test. In a long run it fills the GPU, and then cudaMalloc fails.
//
// Task: run the program with F5. Each call leaves a buffer behind. Free it when it is no longer needed.

#include <cstdio>

__global__ void advance(int* positions, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) positions[i] += i;
}

void step(int* host, int n) {
  int* positions;
  cudaMalloc(&positions, n * sizeof(int));
  cudaMemcpy(positions, host, n * sizeof(int), cudaMemcpyHostToDevice);
  advance<<<(n + 31) / 32, 32>>>(positions, n);
  cudaMemcpy(host, positions, n * sizeof(int), cudaMemcpyDeviceToHost);
}

int main() {
  const int n = 100;
  const int steps = 3;
  int host[n] = {};
  for (int done = 0; done < steps; ++done) step(host, n);

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += host[i] != steps * i;
  printf("%d of %d elements are wrong\n", wrong, n);
  return wrong == 0 ? 0 : 1;
}

//@ begin hidden
//@ exercise step
//@ forbid leak
//@ end hidden
