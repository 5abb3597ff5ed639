// Start here
// Lines that begin with //@ tell gridlens which arrays to make and what to launch. Each cell is one element of c,
// with the number of the thread that wrote it: click one to see why. New to GPUs? Start the lessons.

//@ n = 20
//@ in  int a[n] = i
//@ out int c[n]
//@ add<<<cover(n), 8>>>(a, c, n)
//@ expect c = a[i] + 100

__global__ void add(int* a, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + 100;
}
