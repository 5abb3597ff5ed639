// proposes: now[ny][nx] | //@ float next[ny][nx]
// broken: next[at] = => now[at] = => race
__global__ void heat(float* now, float* next, int nx, int ny, float rate) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, at = y * nx + x;
  if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1)
    next[at] = now[at] + rate * (now[at - 1] + now[at + 1] + now[at - nx] + now[at + nx] - 4 * now[at]);
}
