// proposes: in[rows][cols] | out float out[cols][rows]
// broken: if (x < cols && y < rows) => if (x < rows && y < cols) => out-of-bounds
__global__ void transpose(const float* in, float* out, int rows, int cols) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < cols && y < rows) out[x * rows + y] = in[y * cols + x];
}
