// proposes: P[width][width] | cdiv(width, 16), cdiv(width, 8)), dim3(8, 8)
#define TILE 8
#define COARSE 2
__global__ void product(float* M, float* N, float* P, int width) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, first = blockIdx.x * TILE * COARSE + tx;
  float sums[COARSE] = {};
  for (int phase = 0; phase < width / TILE; ++phase) {
    left[ty][tx] = M[row * width + phase * TILE + tx];
    for (int c = 0; c < COARSE; ++c) {
      right[ty][tx] = N[(phase * TILE + ty) * width + first + c * TILE];
      __syncthreads();
      for (int k = 0; k < TILE; ++k) sums[c] += left[ty][k] * right[k][tx];
      __syncthreads();
    }
  }
  for (int c = 0; c < COARSE; ++c) P[row * width + first + c * TILE] = sums[c];
}
