// A kernel runs only when launched: a solution
// The launch stands between the copy in and the copy back.

#include <cstdio>

__global__ void twice(int* numbers, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) numbers[i] *= 2;
}

void doubleAll(int* host, int n) {
  int* numbers;
  cudaMalloc(&numbers, n * sizeof(int));
  cudaMemcpy(numbers, host, n * sizeof(int), cudaMemcpyHostToDevice);
  twice<<<(n + 31) / 32, 32>>>(numbers, n);
  cudaMemcpy(host, numbers, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(numbers);
}

int main() {
  const int n = 100;
  int host[n];
  for (int i = 0; i < n; ++i) host[i] = i;
  doubleAll(host, n);

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += host[i] != 2 * i;
  printf("%d of %d elements are wrong\n", wrong, n);
  return wrong == 0 ? 0 : 1;
}
