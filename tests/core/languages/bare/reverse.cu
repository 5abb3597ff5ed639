// proposes: n = 64 | d[n] = i | <<<1, 64>>>
// broken: __syncthreads(); =>  => race
// broken: n - t - 1 => n - t => out-of-bounds
__global__ void reverse(int* d, int n) {
  __shared__ int s[64];
  int t = threadIdx.x;
  s[t] = d[t];
  __syncthreads();
  d[t] = s[n - t - 1];
}
