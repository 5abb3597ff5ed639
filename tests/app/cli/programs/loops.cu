// Programs that launch many times. The first argument chooses one.
#include <unistd.h>

#include <cstdio>
#include <cstring>

__global__ void twice(const int* from, int* to) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = 2 * from[i];
}

__global__ void add(int* to, int amount) { atomicAdd(&to[threadIdx.x % 2], amount); }

__global__ void fill(int* to, int value) { to[blockIdx.x * blockDim.x + threadIdx.x] = value + gridDim.x; }

__global__ void shift(int* to, int width, int step) { to[threadIdx.y * width + threadIdx.x + step] = 1; }

int at(const int* pointer) {
  int value = 0;
  cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

int main(int, char** words) {
  const auto is = [&](const char* name) { return strcmp(words[1], name) == 0; };
  constexpr int kRow = 1024, kRows = 300, kAll = kRow * kRows;
  int *from, *to;
  if (is("managed"))
    cudaMallocManaged(&from, kAll * sizeof(int));
  else
    cudaMalloc(&from, kAll * sizeof(int));
  cudaMalloc(&to, kAll * sizeof(int));
  cudaMemset(from, 0, kAll * sizeof(int));

  if (is("repeats")) {
    for (int round = 0; round < 12; ++round) {
      if (round % 4 == 3) cudaMemcpy(from + kAll - 1, &round, sizeof round, cudaMemcpyHostToDevice);
      if (round == 9) cudaMemset(to, 0, kAll * sizeof(int));
      twice<<<kAll / 256, 256>>>(from, to);
      printf("%d ", at(to + kAll - 1));
    }
  } else if (is("sums")) {
    for (int round = 0; round < 8; ++round) {
      if (round < 5) cudaMemset(from, 0, 2 * sizeof(int));
      add<<<100, 32>>>(from, 1);
      printf("%d ", at(from));
    }
  } else if (is("overruns")) {
    for (int round = 0; round < 5; ++round) twice<<<kAll / 256 + 1, 256>>>(from, to);
  } else if (is("rows")) {
    for (int row = 0; row < kRows; ++row)
      if (row != 200) fill<<<row % 2 ? 4 : 8, row % 2 ? 256 : 128>>>(to + row * kRow, row);
    for (int row = 0; row < kRows; ++row) twice<<<4, 256>>>(to + row * kRow, from + row * kRow);
    printf("%d %d", at(from + 17 * kRow), at(from + kAll - kRow - 1));
  } else if (is("steps")) {
    for (int step = 0; step < 4; ++step) shift<<<1, dim3(14, 8)>>>(from, 16, step);
  } else if (is("managed")) {
    for (int round = 0; round < 3; ++round) {
      for (int again = 0; again < 4; ++again) add<<<1, 32>>>(from, again);
      if (round == 1) cudaMemsetAsync(from, 0, sizeof(int));
      add<<<1, 32>>>(from, 10);
      cudaDeviceSynchronize();
      printf("%d ", from[0]++);
    }
  } else if (is("endless")) {
    puts("begun");
    fill<<<1, 32>>>(to + kAll - 31, 0);
    while (true) add<<<1, 32>>>(from, 1);
  } else if (is("sleeps")) {
    fill<<<1, 32>>>(to + kAll - 31, 0);
    puts("begun \033[2J\xc3\xa9");
    while (true) sleep(1);
  }
  cudaDeviceSynchronize();
  cudaFree(from);
  cudaFree(to);
}
