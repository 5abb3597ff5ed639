// proposes: in[n] | sums[cdiv(n, 2 * threads)] | <<<cdiv(n, 2 * threads), threads
__global__ void sum(int* in, int* sums) {
  extern __shared__ int part[];
  unsigned t = threadIdx.x, i = blockIdx.x * (blockDim.x * 2) + t;
  part[t] = in[i] + in[i + blockDim.x];
  __syncthreads();
  for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
    if (t < s) part[t] += part[t + s];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}
