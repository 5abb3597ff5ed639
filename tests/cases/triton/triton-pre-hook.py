import torch
import triton
import triton.language as tl


@triton.autotune([triton.Config({"B": 64}, pre_hook=lambda a: a["total"].zero_())], key=[])
@triton.jit
def add_up(x, total, B: tl.constexpr):
    tl.atomic_add(total, tl.sum(tl.load(x + tl.program_id(0) * B + tl.arange(0, B))))


x, total = torch.ones(256, device="cuda"), torch.full((1,), 7.0, device="cuda")
got = []
for _ in range(2):
    add_up[(4,)](x, total)
    got.append(total.item())
print(*got)
print("OK" if got == [256.0, 256.0] else "WRONG")
