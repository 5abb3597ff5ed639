// proposes: rgb[height][width][CHANNELS] | out unsigned char gray[height][width]
// broken: && row < height =>  => out-of-bounds
// broken: row * width => row * height => unwritten
#define CHANNELS 3
__global__ void toGray(unsigned char* gray, unsigned char* rgb, int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < width && row < height) {
    int pixel = row * width + col;
    int at = pixel * CHANNELS;
    gray[pixel] = 0.21f * rgb[at] + 0.71f * rgb[at + 1] + 0.07f * rgb[at + 2];
  }
}
