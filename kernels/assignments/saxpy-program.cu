// Scale and add
// Task: write the kernel, so that y becomes a * x + y.

//@ case "whole blocks" 1: arguments = "512"
//@ hidden case "an overhang" 2: arguments = "1000"

#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void saxpy(float a, const float* x, float* y, int n) {
  //@ begin hidden
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
  //@ end hidden
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 100;
  float *x, *y;
  cudaMallocManaged(&x, n * sizeof(float));
  cudaMallocManaged(&y, n * sizeof(float));
  std::vector<float> expected(n);
  for (int i = 0; i < n; ++i) {
    x[i] = rand() % 100;
    y[i] = rand() % 100;
    expected[i] = 2 * x[i] + y[i];
  }

  saxpy<<<(n + 255) / 256, 256>>>(2, x, y, n);
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += y[i] != expected[i];
  printf("%d of %d elements are wrong\n", wrong, n);
  cudaFree(x);
  cudaFree(y);
  return wrong == 0 ? 0 : 1;
}
