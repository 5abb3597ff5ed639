// proposes: cover(n), 128
// broken: t + 1 < blockDim.x ? s[t + 1] : 0 => s[t + 1] => out-of-bounds
__global__ void shift(const int* in, int* out, int n) {
  __shared__ int s[128];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0;
  __syncthreads();
  if (i < n) out[i] = t + 1 < blockDim.x ? s[t + 1] : 0;
}
