// proposes: in[outSize + maskSize - 1] | out float out[outSize]
__global__ void convolve(const float* in, const float* mask, float* out, int outSize, int maskSize) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= outSize) return;
  float sum = 0;
  for (int j = 0; j < maskSize; ++j) sum += in[i + j] * mask[j];
  out[i] = sum;
}
