// proposes: in[rows][cols] | out float out[rows][cols] | <<<rows, 256>>>
// broken: __syncthreads();  // Added. =>  => race
__global__ void softmax(const float* in, float* out, int rows, int cols) {
  __shared__ float part[256];
  const float* x = in + blockIdx.x * cols;
  float own = 0;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) own += expf(x[c] - x[cols - 1]);
  part[threadIdx.x] = own;
  __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s /= 2) {
    if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s];
    __syncthreads();  // Added.
  }
  for (int c = threadIdx.x; c < cols; c += blockDim.x) out[blockIdx.x * cols + c] = expf(x[c] - x[cols - 1]) / part[0];
}
