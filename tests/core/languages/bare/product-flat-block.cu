// proposes: product<8> | , 64>>>
template <const int SIDE = 8>
__global__ void product(int M, int N, int K, const float* A, const float* B, float* C) {
  const int row = blockIdx.x * SIDE + threadIdx.x / SIDE, col = blockIdx.y * SIDE + threadIdx.x % SIDE;
  if (row < M && col < N) {
    float sum = 0;
    for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = sum;
  }
}
