// proposes: dim3(32, 8)>>> | out float to[
// broken: __syncthreads(); =>  => race
const int TILE_DIM = 32;
const int BLOCK_ROWS = 8;
__global__ void transpose(float* to, const float* from) {
  __shared__ float tile[TILE_DIM][TILE_DIM + 1];
  int x = blockIdx.x * TILE_DIM + threadIdx.x, y = blockIdx.y * TILE_DIM + threadIdx.y;
  int width = gridDim.x * TILE_DIM;
  for (int j = 0; j < TILE_DIM; j += BLOCK_ROWS) tile[threadIdx.y + j][threadIdx.x] = from[(y + j) * width + x];
  __syncthreads();
  x = blockIdx.y * TILE_DIM + threadIdx.x;
  y = blockIdx.x * TILE_DIM + threadIdx.y;
  for (int j = 0; j < TILE_DIM; j += BLOCK_ROWS) to[(y + j) * width + x] = tile[threadIdx.x][threadIdx.y + j];
}
