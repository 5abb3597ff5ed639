// A copy counts bytes
// cudaMalloc and cudaMemcpy know nothing of types: their sizes are in bytes. A copy that is too short is legal, so
// it returns no error. The first elements arrive, and a glance at the start of the result finds nothing wrong.
//
// Task: run the program with F5. Only a quarter of the squares come back. Copy them all.

#include <cstdio>

__global__ void square(int* squares, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) squares[i] = i * i;
}

void fetchSquares(int* host, int n) {
  int* squares;
  cudaMalloc(&squares, n * sizeof(int));
  square<<<(n + 31) / 32, 32>>>(squares, n);
  cudaMemcpy(host, squares, n, cudaMemcpyDeviceToHost);
  cudaFree(squares);
}

int main() {
  const int n = 100;
  int host[n] = {};
  fetchSquares(host, n);

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += host[i] != i * i;
  printf("%d of %d elements are wrong\n", wrong, n);
  return wrong == 0 ? 0 : 1;
}

//@ begin hidden
//@ exercise fetchSquares
//@ end hidden
