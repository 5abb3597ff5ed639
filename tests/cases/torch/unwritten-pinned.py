"""Each source lacks some elements, and is pinned or reaches the device in another way."""

import torch
import triton
import triton.language as tl


@triton.jit
def add(direct, staged, pinned_later, short, out):
    i = tl.arange(0, 16)
    total = tl.load(direct + i)
    total += tl.load(staged + i)
    total += tl.load(pinned_later + i)
    total += tl.load(short + i)
    tl.store(out + i, total)


def without(missing, **options):
    tensor = torch.empty(16, **options)
    tensor[missing:] = 0
    return tensor


out = torch.empty(16, device="cuda")
staged = without(2, pin_memory=True).cuda(non_blocking=True)
add[(1,)](without(1, pin_memory=True), staged, without(3).pin_memory().cuda(), without(4, dtype=torch.half).cuda(), out)
text = torch.empty(64, dtype=torch.uint8, pin_memory=True)
text[:5] = torch.tensor(list("ab日".encode()))  # Its last byte is the first of the filling.
assert text.cuda()[:5].sum() == sum("ab日".encode())
print(without(5, pin_memory=True)[5:].cuda().sum().item())
