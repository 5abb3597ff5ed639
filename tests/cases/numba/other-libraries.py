import cupy as cp
import torch
from numba import cuda


@cuda.jit
def bump(a):
    y, x = cuda.grid(2)
    a[y, x] += 1


ours = cp.zeros((3, 4), cp.float32)
bump[1, (3, 2)](ours[:, ::2])
print(ours.get().tolist())

tensor = torch.zeros(2, 2, device="cuda")
kept = cuda.as_cuda_array(tensor)
tensor += 5
bump[1, (2, 2)](kept)
bump[1, (2, 1)](tensor)
print(tensor.tolist(), float(cp.asarray(kept).sum()))

try:
    bump[1, (2, 2)](torch.zeros(2, 2))
except TypeError as error:
    print(error)
bump[1, (3, 5)](ours)
