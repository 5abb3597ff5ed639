// More pinned buffers than Linux has room for if each is fenced in. The last is still watched.
#include <cstdio>
#include <vector>

__global__ void mark(int* value) { *value = 7; }

int main() {
  std::vector<int*> buffers(40000);
  for (int*& buffer : buffers)
    if (cudaMallocHost(&buffer, sizeof(int)) != cudaSuccess) return 1;
  mark<<<1, 1>>>(buffers.back());
  printf("%d\n", *buffers.back());
  for (int* buffer : buffers) cudaFreeHost(buffer);
}
