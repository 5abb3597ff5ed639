// Right at every size
// One clean run proves one size. Most slips hide at round sizes and show just past a multiple of the block. The Sweep
// tab runs the kernel at every n and marks those that fail.
//
// Task: each thread copies two elements. Mend what goes wrong at this n, then open Sweep and mend what is left.

//@ n = 101
//@ in  int from[n] = i + 1
//@ out int to[n]
//@ copyPairs<<<cover(n / 2), 32>>>(from, to, n)
//@ expect to = from[i]

__global__ void copyPairs(const int* from, int* to, int n) {
  int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= n) return;
  to[i] = from[i];
  to[i + 1] = from[i + 1];
}

//@ begin hidden
//@ exercise launch
//@ case "as shown" 1
//@ case "n = 65" 1: n = 65
//@ case "n = 128" 1: n = 128
//@ case "n = 129" 1: n = 129
//@ end hidden
