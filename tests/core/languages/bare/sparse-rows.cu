// proposes: starts[rows + 1] | out float y[rows]
// broken: if (row >= rows) return; =>  => out-of-bounds
__global__ void multiply(int rows, const int* starts, const int* columns, const float* values, const float* x, float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  int end = starts[row + 1];
  for (int j = starts[row]; j < end; ++j) sum += values[j] * x[columns[j]];
  y[row] = sum;
}
