// proposes: in[N][N][N] | //@ float out[N][N][N]
// broken: z < N - 1 => z < N => out-of-bounds
__global__ void stencil(float* in, float* out, unsigned N) {
  unsigned z = blockIdx.z * blockDim.z + threadIdx.z, y = blockIdx.y * blockDim.y + threadIdx.y;
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x, at = z * N * N + y * N + x;
  if (z >= 1 && z < N - 1 && y >= 1 && y < N - 1 && x >= 1 && x < N - 1)
    out[at] = in[at - 1] + in[at + 1] + in[at - N] + in[at + N] + in[at - N * N] + in[at + N * N];
}
