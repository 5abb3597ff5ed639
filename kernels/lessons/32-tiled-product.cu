// A product, tile by tile
// An element of c needs a row of a and a column of b, and its neighbours need the same ones. So a block copies a tile
// of each matrix to shared memory, uses it up, and goes on to the next pair. One barrier waits until the tiles are
// full, and the other until nobody needs them any more.
//
// Task: Steps > Phases shows the same two tiles in every round. Move one along the rows of a, and the other down the
// columns of b.

//@ tiles = 2
//@ n = tiles * TILE
//@ in  int a[n][n] = i + 1
//@ in  int b[n][n] = (row + 2 * col) % 5
//@ out int c[n][n]
//@ product<<<cover(n, n), dim3(TILE, TILE)>>>(a, b, c, n)
//@ expect c = sum(k, n, a[row][k] * b[k][col])

#define TILE 2

__global__ void product(const int* a,
                        const int* b,
                        int* c, int n) {
  __shared__ int tileA[TILE][TILE];
  __shared__ int tileB[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int col = blockIdx.x * TILE + x;
  int row = blockIdx.y * TILE + y;
  int sum = 0;
  for (int at = 0; at < n; at += TILE) {
    tileA[y][x] = a[row * n + x];
    tileB[y][x] = b[y * n + col];
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

//@ begin hidden
//@ case "as shown" 1
//@ case "3 tiles" 1: tiles = 3
//@ end hidden
