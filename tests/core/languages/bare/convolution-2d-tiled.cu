// proposes: cdiv(width, 12), cdiv(height, 12)), dim3(16, 16) | out float P[height][width]
// broken: __syncthreads(); =>  => race
#define RADIUS 2
#define IN_TILE 16
#define OUT_TILE (IN_TILE - 2 * RADIUS)
__constant__ float F[2 * RADIUS + 1][2 * RADIUS + 1];
__global__ void convolve(float* N, float* P, int width, int height) {
  int col = blockIdx.x * OUT_TILE + threadIdx.x - RADIUS, row = blockIdx.y * OUT_TILE + threadIdx.y - RADIUS;
  __shared__ float tile[IN_TILE][IN_TILE];
  bool inside = row >= 0 && row < height && col >= 0 && col < width;
  tile[threadIdx.y][threadIdx.x] = inside ? N[row * width + col] : 0;
  __syncthreads();
  int x = threadIdx.x - RADIUS, y = threadIdx.y - RADIUS;
  if (inside && x >= 0 && x < OUT_TILE && y >= 0 && y < OUT_TILE) {
    float sum = 0;
    for (int j = 0; j <= 2 * RADIUS; ++j)
      for (int k = 0; k <= 2 * RADIUS; ++k) sum += F[j][k] * tile[y + j][x + k];
    P[row * width + col] = sum;
  }
}
