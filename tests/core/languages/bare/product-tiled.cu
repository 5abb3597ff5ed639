// proposes: Width = 48 | out float P[Width][Width] | dim3(16, 16)
// broken: __syncthreads();  // Used. =>  => race
// broken: __syncthreads();  // Loaded. =>  => race
#define TILE 16
__global__ void product(float* M, float* N, float* P, int Width) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int phase = 0; phase < Width / TILE; ++phase) {
    left[ty][tx] = M[row * Width + phase * TILE + tx];
    right[ty][tx] = N[(phase * TILE + ty) * Width + col];
    __syncthreads();  // Loaded.
    for (int k = 0; k < TILE; ++k) sum += left[ty][k] * right[k][tx];
    __syncthreads();  // Used.
  }
  P[row * Width + col] = sum;
}
