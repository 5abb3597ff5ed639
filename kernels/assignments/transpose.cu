// Transpose
// Task: write the transpose of a into b. Any width and height must work.

//@ width = 37
//@ height = 21
//@ in  float a[height][width] = random
//@ out float b[width][height]
//@ transpose<<<cover(width, height), dim3(16, 16)>>>(a, b, width, height)
//@ expect b = a[col][row]

//@ case "whole blocks" 2: width = 32, height = 16
//@ case "an overhang" 3: width = 53, height = 19
//@ case "coalesced" 2: width = 64, height = 64, sectors <= 4
//@ hidden case "one column" 3: width = 1, height = 70

__global__ void transpose(const float* a, float* b, int width, int height) {
  //@ begin hidden
  __shared__ float tile[16][17];
  int x = blockIdx.x * 16, y = blockIdx.y * 16;
  int across = threadIdx.x, down = threadIdx.y;
  if (x + across < width && y + down < height) tile[down][across] = a[(y + down) * width + x + across];
  __syncthreads();
  if (x + down < width && y + across < height) b[(x + down) * height + y + across] = tile[across][down];
  //@ end hidden
}
