// proposes: product<8> | A[m][k] | B[k][n] | out float C[m][n] | dim3(8, 8)
// broken: && at + tx < k =>  => out-of-bounds
template <int TILE = 8>
__global__ void product(const float* A, const float* B, float* C, int m, int n, int k) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * blockDim.y + ty, col = blockIdx.x * blockDim.x + tx;
  float sum = 0;
  for (int at = 0; at < k; at += TILE) {
    left[ty][tx] = row < m && at + tx < k ? A[row * k + at + tx] : 0;
    right[ty][tx] = col < n && at + ty < k ? B[(at + ty) * n + col] : 0;
    __syncthreads();
    for (int j = 0; j < TILE; ++j) sum += left[ty][j] * right[j][tx];
    __syncthreads();
  }
  if (row < m && col < n) C[row * n + col] = sum;
}
