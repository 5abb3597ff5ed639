// proposes: int width = 70 | out float image[height][width] | <<<grid, block>>>
// broken: ceil(height / 8.0) => ceil(height / 8) => unwritten
// broken: block(16, 8) => block(64, 32) => invalid-launch
__global__ void shade(float* image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) image[y * width + x] = x;
}
int width = 70, height = 44;
float* d_image;
cudaMalloc(&d_image, width * height * sizeof(float));
dim3 block(16, 8), grid;
grid.x = (width + block.x - 1) / block.x;
grid.y = ceil(height / 8.0);
shade<<<grid, block>>>(d_image, width, height);
