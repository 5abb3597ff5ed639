// proposes: stride = 1
// broken: x < width => x <= width => out-of-bounds
__global__ void pool(const float* in, float* out, int width, int window, int stride) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= width) return;
  float sum = 0;
  for (int k = 0; k < window; ++k) {
    int x = i * stride + k;
    if (x < width) sum += in[x];
  }
  out[i] = sum;
}
