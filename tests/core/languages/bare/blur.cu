// proposes: in[h][w] | out[h][w] | cover(w, h)
// broken: && y < h =>  => out-of-bounds
// broken: y >= 0 && =>  => out-of-bounds
#define BLUR 1
__global__ void blur(unsigned char* in, unsigned char* out, int w, int h) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < w && row < h) {
    int sum = 0, pixels = 0;
    for (int y = row - BLUR; y <= row + BLUR; ++y)
      for (int x = col - BLUR; x <= col + BLUR; ++x)
        if (y >= 0 && x >= 0 && x < w && y < h) sum += in[y * w + x], ++pixels;
    out[row * w + col] = sum / pixels;
  }
}
