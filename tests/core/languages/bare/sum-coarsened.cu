// proposes: input[n] | output[1] | threads = 128 | 8 * threads
// broken: atomicAdd(output, part[0]) => *output += part[0] => race
#define BLOCK_DIM 128
#define COARSE_FACTOR 4
__global__ void sum(float* input, float* output) {
  __shared__ float part[BLOCK_DIM];
  unsigned segment = COARSE_FACTOR * 2 * blockDim.x * blockIdx.x, t = threadIdx.x;
  float own = 0;
  for (unsigned tile = 0; tile < COARSE_FACTOR * 2; ++tile) own += input[segment + t + tile * BLOCK_DIM];
  part[t] = own;
  for (unsigned stride = blockDim.x / 2; stride >= 1; stride /= 2) {
    __syncthreads();
    if (t < stride) part[t] += part[t + stride];
  }
  if (t == 0) atomicAdd(output, part[0]);
}
