// proposes: out int sums[cdiv(n, threads)] | threads, threads * 4>>>
// broken: i < n ? in[i] : 0 => in[i] => out-of-bounds
// broken: __syncthreads();  // Added. =>  => race
__global__ void sum(int* in, int* sums, unsigned n) {
  extern __shared__ int part[];
  unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    if (t % (2 * s) == 0) part[t] += part[t + s];
    __syncthreads();  // Added.
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}
