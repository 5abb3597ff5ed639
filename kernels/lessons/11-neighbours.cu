// Neighbours at the edge
// A guard on i protects element i and no other. A stencil also reads the elements on either side, and the first and
// the last element each lack one of them.
//
// Task: count a missing neighbour as 0, without reading it. The sums look right already, but only because a read
// outside an array gives 0 here; a GPU gives whatever lies there.

//@ n = 60
//@ in  int values[n] = i % 7 + 1
//@ out int sums[n]
//@ stencil<<<cover(n), 16>>>(values, sums, n)
//@ expect sums = (i > 0 ? values[i - 1] : 0) + values[i] + (i < n - 1 ? values[i + 1] : 0)

__global__ void stencil(const int* values, int* sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int left = values[i - 1];
  int right = values[i + 1];
  sums[i] = left + values[i] + right;
}

//@ begin hidden
//@ case "as shown" 1
//@ case "n = 64" 1: n = 64
//@ case "n = 65" 1: n = 65
//@ end hidden
