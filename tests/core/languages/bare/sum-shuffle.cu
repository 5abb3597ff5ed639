// proposes: total[1] | cover(n), 128
// broken: __syncthreads(); =>  => race
__device__ float warpSum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(0xffffffff, value, offset);
  return value;
}
__global__ void sum(const float* x, float* total, int n) {
  __shared__ float warps[4];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = warpSum(i < n ? x[i] : 0);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  value = warpSum(threadIdx.x < blockDim.x / 32 ? warps[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(total, value);
}
