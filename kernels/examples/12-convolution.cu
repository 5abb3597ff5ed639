// Convolution with a halo
// Each result is the sum of 3 × 3 pixels. A block of 6 × 6 threads loads a tile with a halo of one pixel around it, and
// its inner 4 × 4 threads then each make a result. So four blocks fit the 8 × 8 image exactly, although they have 144
// threads. Pixels outside the image count as 0.

//@ n = 8
//@ in  int image[n][n] = (row + col) % 4
//@ out int sums[n][n]
//@ box<<<dim3(cdiv(n, INNER), cdiv(n, INNER)), dim3(TILE, TILE)>>>(image, sums, n)
//@ expect sums = sum(y, 3, sum(x, 3, min(row + y, col + x) > 0 && max(row + y, col + x) <= n ? image[row + y - 1][col + x - 1] : 0))

#define INNER 4
#define TILE (INNER + 2)

__global__ void box(const int* image,
                    int* sums, int n) {
  __shared__ int tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int col = blockIdx.x * INNER + x - 1;
  int row = blockIdx.y * INNER + y - 1;
  bool inside = row >= 0 && row < n &&
                col >= 0 && col < n;
  tile[y][x] = inside ? image[row * n + col] : 0;
  __syncthreads();

  if (x < 1 || x > INNER) return;
  if (y < 1 || y > INNER) return;
  int sum = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      sum += tile[y + dy][x + dx];
  if (inside) sums[row * n + col] = sum;
}
