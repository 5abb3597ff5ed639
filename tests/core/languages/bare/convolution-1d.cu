// proposes: maskWidth = 3 | mask[maskWidth] | out float out[width]
// broken: && first + j < width =>  => out-of-bounds
__global__ void convolve(float* in, float* mask, float* out, int maskWidth, int width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= width) return;
  int first = i - maskWidth / 2;
  float sum = 0;
  for (int j = 0; j < maskWidth; ++j)
    if (first + j >= 0 && first + j < width) sum += in[first + j] * mask[j];
  out[i] = sum;
}
