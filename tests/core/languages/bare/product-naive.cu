// proposes: A[M][K] | B[K][N] | out float C[M][N] | cover(N, M)
// broken: && col < N =>  => out-of-bounds
// broken: C[row * N => C[row * M => race
__global__ void product(const float* A, const float* B, float* C, int M, int N, int K) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < M && col < N) {
    float sum = 0;
    for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = sum;
  }
}
