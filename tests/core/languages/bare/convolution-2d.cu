// proposes: F[2 * r + 1][2 * r + 1] | out float P[height][width]
__global__ void convolve(float* N, float* F, float* P, int r, int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  float sum = 0;
  for (int j = 0; j < 2 * r + 1; ++j)
    for (int k = 0; k < 2 * r + 1; ++k) {
      int y = row - r + j, x = col - r + k;
      if (y >= 0 && y < height && x >= 0 && x < width) sum += F[j * (2 * r + 1) + k] * N[y * width + x];
    }
  P[row * width + col] = sum;
}
