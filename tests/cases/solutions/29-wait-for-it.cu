// A launch does not wait: a solution
// The host waits between the launch and its first read.

#include <cstdio>

__global__ void square(int* squares, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) squares[i] = i * i;
}

void fillWithSquares(int* squares, int n) {
  square<<<(n + 31) / 32, 32>>>(squares, n);
  cudaDeviceSynchronize();
}

int main() {
  const int n = 100;
  int* squares;
  cudaMallocManaged(&squares, n * sizeof(int));
  fillWithSquares(squares, n);

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += squares[i] != i * i;
  printf("%d of %d elements are wrong\n", wrong, n);
  cudaFree(squares);
  return wrong == 0 ? 0 : 1;
}
