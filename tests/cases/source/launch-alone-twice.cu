#define THREADS 128
int blocks = 3;
first<<<blocks, THREADS>>>(a);
blocks *= 2;
second<float><<<blocks, THREADS, THREADS * sizeof(float), stream>>>(a);
