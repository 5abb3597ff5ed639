// proposes: n = 512 | <<<n / 128, 128>>>
// broken: n / 128 => (n + 127) / 128 => out-of-bounds
__global__ void twice(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }
void twiceOnDevice(float* data, int n) { twice<<<n / 128, 128>>>(data); }
