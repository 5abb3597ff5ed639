// proposes: out float image[height][width] | cover(
__global__ void ramp(float* image, int width, int height) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < width * height) image[i] = i % width;
}
