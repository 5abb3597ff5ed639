// proposes: A[cRows][aColumns] | out float C[cRows][cColumns]
__global__ void product(float* A, float* B, float* C, int aRows, int aColumns, int bRows, int bColumns, int cRows,
                        int cColumns) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= cRows || col >= cColumns) return;
  float sum = 0;
  for (int k = 0; k < aColumns; ++k) sum += A[row * aColumns + k] * B[k * bColumns + col];
  C[row * cColumns + col] = sum;
}
