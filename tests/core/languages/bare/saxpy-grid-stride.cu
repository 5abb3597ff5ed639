// proposes: float y[n] = i | cover(n)
// broken: blockDim.x * gridDim.x => blockDim.x => race
__global__ void saxpy(int n, float a, float* x, float* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] = a * x[i] + y[i];
}
