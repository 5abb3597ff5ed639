// proposes: symbol float mask[5] = 1 | cover(n), 100
// broken: __syncthreads(); =>  => race
// broken: tile[TILE + 2 * RADIUS] => tile[TILE] => out-of-bounds
#define TILE 100
#define RADIUS 2
__constant__ float mask[2 * RADIUS + 1];
__global__ void convolve(const float* in, float* out, int n) {
  __shared__ float tile[TILE + 2 * RADIUS];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tile[t + RADIUS] = i < n ? in[i] : 0;
  if (t < RADIUS) {
    tile[t] = i >= RADIUS ? in[i - RADIUS] : 0;
    tile[t + TILE + RADIUS] = i + TILE < n ? in[i + TILE] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j <= 2 * RADIUS; ++j) sum += tile[t + j] * mask[j];
  if (i < n) out[i] = sum;
}
