// proposes: in[n + 6] | (in + 3, out) | , 16>>>
// broken: __syncthreads(); =>  => race
#define RADIUS 3
#define BLOCK_SIZE 16
__global__ void stencil(int* in, int* out) {
  __shared__ int tile[BLOCK_SIZE + 2 * RADIUS];
  int i = threadIdx.x + blockIdx.x * blockDim.x, t = threadIdx.x + RADIUS;
  tile[t] = in[i];
  if (threadIdx.x < RADIUS) {
    tile[t - RADIUS] = in[i - RADIUS];
    tile[t + BLOCK_SIZE] = in[i + BLOCK_SIZE];
  }
  __syncthreads();
  int sum = 0;
  for (int j = -RADIUS; j <= RADIUS; ++j) sum += tile[t + j];
  out[i] = sum;
}
