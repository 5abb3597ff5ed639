// proposes: columns[width][rows] = i % rows | x[rows]
__global__ void multiply(const float* values, const int* columns, int width, int rows, const float* x, float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows)
    for (int j = 0; j < width; ++j) y[row] += values[j * rows + row] * x[columns[j * rows + row]];
}
