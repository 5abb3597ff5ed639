// proposes: A[rows][cols] | v[cols] | out float y[rows]
// broken: if (row >= rows) return; =>  => out-of-bounds
__global__ void times(const float* A, const float* v, float* y, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int c = 0; c < cols; ++c) sum += A[row * cols + c] * v[c];
  y[row] = sum;
}
