// Host threads that each launch on, and then update, their own elements of one managed array. No update may be lost.
#include <atomic>
#include <cstdio>
#include <thread>

const int n = 64, rounds = 400;

__global__ void increment(int* v, int stride) { ++v[threadIdx.x * stride]; }

void takeTurns(int* part) {
  for (int round = 0; round < rounds; ++round) {
    increment<<<1, n, 0, cudaStreamPerThread>>>(part, 1);
    cudaStreamSynchronize(cudaStreamPerThread);
    std::this_thread::sleep_for(std::chrono::microseconds(round % 100));
    for (int i = 0; i < n; ++i) ++part[i];
  }
}

void apart(int* managed) {
  std::thread other(takeTurns, managed + 1024);
  takeTurns(managed + 2048);
  other.join();
  printf("%d %d ", managed[1024 + n - 1], managed[2048 + n - 1]);
}

// The kernel has the even elements, and the other thread one between them.
void interleaved(int* managed) {
  std::atomic<bool> isDone = false;
  int counted = 0;
  std::thread other([&] {
    for (volatile int* own = managed + 1; !isDone; ++counted) *own = *own + 1;
  });
  for (int round = 0; round < rounds; ++round) {
    increment<<<1, n>>>(managed, 2);
    cudaDeviceSynchronize();
  }
  isDone = true;
  other.join();
  printf("%d %d\n", managed[2], counted - managed[1]);
}

int main() {
  int* managed;
  cudaMallocManaged(&managed, 4096 * sizeof(int));
  for (int i = 0; i < 4096; ++i) managed[i] = 0;
  apart(managed);
  interleaved(managed);
  cudaFree(managed);
}
