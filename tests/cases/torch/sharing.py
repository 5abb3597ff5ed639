"""Numba and CuPy work on PyTorch's memory, and PyTorch on theirs."""

import cupy
import torch
from numba import cuda


@cuda.jit
def bump(values):
    values[cuda.grid(1)] += 1


x = torch.zeros(4, device="cuda")
kept = cuda.as_cuda_array(x)
bump[1, 4](x)
x *= 10
bump[1, 4](kept)
print(x.tolist(), kept.copy_to_host())

theirs = cuda.to_device(x.cpu().numpy())
ours = torch.as_tensor(theirs, device="cuda")
ours[0] = 0
bump[1, 4](theirs)
print(ours.tolist(), theirs.copy_to_host())

for array in (cupy.asarray(x), cupy.from_dlpack(x)):
    array += 1
    back = torch.from_dlpack(array[2:])
    back -= 5
    print(x.tolist(), array)
copied = torch.tensor(array, device="cuda")
array.fill(0)
print(copied.tolist(), x.tolist())
