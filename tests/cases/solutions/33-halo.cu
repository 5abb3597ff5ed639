// A tile needs a halo: a solution
// The threads at the block's ends each fetch a second element.

//@ n = 16
//@ in  int x[n] = i + 1
//@ out int y[n]
//@ smooth<<<cover(n), BLOCK>>>(x, y, n)
//@ expect y = (i > 0 ? x[i - 1] : 0) + 2 * x[i] + (i < n - 1 ? x[i + 1] : 0)

#define BLOCK 8

__global__ void smooth(const int* x,
                       int* y, int n) {
  __shared__ int tile[BLOCK + 2];
  int t = threadIdx.x;
  int i = blockIdx.x * BLOCK + t;
  tile[t + 1] = i < n ? x[i] : 0;
  if (t == 0)
    tile[0] = i > 0 ? x[i - 1] : 0;
  if (t == BLOCK - 1)
    tile[t + 2] = i + 1 < n ? x[i + 1] : 0;
  __syncthreads();

  int sum = tile[t];
  sum += 2 * tile[t + 1];
  sum += tile[t + 2];
  if (i < n) y[i] = sum;
}
