// proposes: n = 128 | out float out[n] | threads = 64 | threads * 8>>>
__global__ void scan(float* out, float* in, int n) {
  extern __shared__ float tree[];
  int t = threadIdx.x, gap = 1;
  tree[2 * t] = in[2 * t];
  tree[2 * t + 1] = in[2 * t + 1];
  for (int active = n / 2; active > 0; active /= 2, gap *= 2) {
    __syncthreads();
    if (t < active) tree[gap * (2 * t + 2) - 1] += tree[gap * (2 * t + 1) - 1];
  }
  if (t == 0) tree[n - 1] = 0;
  for (int active = 1; active < n; active *= 2) {
    gap /= 2;
    __syncthreads();
    if (t >= active) continue;
    int left = gap * (2 * t + 1) - 1, right = left + gap;
    float kept = tree[left];
    tree[left] = tree[right];
    tree[right] += kept;
  }
  __syncthreads();
  out[2 * t] = tree[2 * t];
  out[2 * t + 1] = tree[2 * t + 1];
}
