import numpy as np
from numba import cuda

SOURCE = """
__constant__ int offsets[2] = {5, 7};
extern "C" __device__ int shifted(int* result, int value) { *result = value + offsets[value % 2]; return 0; }
"""
shifted = cuda.declare_device("shifted", "int32(int32)", link=cuda.CUSource(SOURCE))


@cuda.jit("void(int32[::1], float16[::1])")
def shift(a, halves):
    tile = cuda.shared.array(64, np.int32)
    i = cuda.grid(1)
    tile[i] = shifted(a[i])
    cuda.syncthreads()
    a[i] = tile[3 - i]
    halves[i] = halves[i] / np.float16(4) + halves[i]


a, halves = np.arange(4, dtype=np.int32), np.arange(4, dtype=np.float16)
shift[1, 4](a, halves)
print(a, halves)


@cuda.jit("void(float32[::1])")
def reverse(a):
    tile = cuda.shared.array(64, np.float32)
    tile[cuda.threadIdx.x] = a[cuda.threadIdx.x]
    cuda.syncthreads()
    a[cuda.threadIdx.x] = tile[63 - cuda.threadIdx.x]


(kernel,) = reverse.overloads.values()
(ptx,) = reverse.inspect_asm().values()
print(kernel.shared_mem_per_block, 0 < kernel.regs_per_thread <= 32, "st.global" in ptx, "gridlens" in ptx)
print(kernel.max_cooperative_grid_blocks(1024) // cuda.get_current_device().MULTIPROCESSOR_COUNT)
