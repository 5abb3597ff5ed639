"""Device tensors as on a GPU. None of this may lead to a finding."""

import copy
import gc
import io
import pickle
import threading

import torch
import torch.nn.functional as F
import triton
import triton.language as tl
from torch import nn

CUDA = torch.device("cuda", 0)


@triton.jit
def scale(x, y, factor, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + i, factor * tl.load(x + i, mask=i < n), mask=i < n)


def scaled(x, factor, y=None):
    y = torch.empty_like(x) if y is None else y
    scale[(triton.cdiv(x.numel(), 64),)](x, y, factor, x.numel(), BLOCK=64)
    return y


def raises(kind, words, action):
    try:
        action()
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no {kind.__name__}")


def check(function):
    function()
    print(function.__name__)


@check
def placement():
    x = torch.arange(3.0).cuda()
    assert type(x) is torch.Tensor and x.device == CUDA and x.is_cuda and not x.is_cpu and x.get_device() == 0
    assert repr(x) == "tensor([0., 1., 2.], device='cuda:0')" and x.type() == "torch.cuda.FloatTensor"
    assert x.cuda() is x and x.to("cuda") is x and x.to(CUDA) is x and x.to(0) is x
    assert torch.as_tensor(x, device="cuda") is x
    made = [torch.zeros_like(x), x.new_ones(2), x.new_tensor([1]), torch.tensor([1], device="cuda"), x.half(), x > 0]
    made += [torch.eye(2, device=x.device), torch.linspace(0, 1, 3, device=0), torch.ones(1).to(x), x.sum()]
    made += [torch.ones(1).type_as(x), torch.cuda.FloatTensor([1]), torch.tril_indices(2, 2, device="cuda")]
    assert all(each.device == CUDA for each in made)
    assert not any(each.is_cuda for each in (x.cpu(), torch.ones(1), torch.ones_like(x, device="cpu")))
    with torch.device("cuda"):
        assert torch.zeros(1).is_cuda and torch.tensor([1]).is_cuda and nn.Linear(1, 1).weight.is_cuda
    torch.set_default_device("cuda")
    assert torch.get_default_device() == CUDA and (torch.rand(2) + x[:2]).is_cuda
    torch.set_default_device(None)
    assert torch.ones(2).pin_memory().is_pinned() and torch.empty(2, pin_memory=True).is_pinned()
    assert not torch.ones(2).is_pinned()
    seen = []
    thread = threading.Thread(target=lambda: seen.append(torch.ones(2, device="cuda").sum().item()))
    thread.start()
    thread.join()
    assert seen == [2]


@check
def mixing():
    x, host = torch.ones(4, device="cuda"), torch.ones(4)
    for action in (lambda: x + host, lambda: host.add_(x), lambda: torch.cat([x, host]), lambda: x @ host):
        raises(RuntimeError, "same device", action)
    raises(RuntimeError, "indices should be", lambda: host[x.long()])
    raises(TypeError, "can't convert cuda:0 device type tensor to numpy", x.numpy)
    raises(RuntimeError, "invalid device ordinal", lambda: x.to("cuda:1"))
    raises(RuntimeError, "generator", lambda: torch.rand(1, device="cuda", generator=torch.Generator()))
    raises(torch.OutOfMemoryError, "out of memory", lambda: torch.empty(1 << 40, device="cuda"))
    assert (x * torch.tensor(2.0))[torch.tensor([0, 1])].tolist() == [2, 2]


@check
def coherence():
    x = torch.arange(12.0, device="cuda").view(3, 4)
    address, row, before = x.data_ptr(), x[1], x.cpu()
    assert row.data_ptr() == address + 16 == row.__cuda_array_interface__["data"][0]
    scaled(row, 2.0, row)
    x[0] += 1
    scaled(x, 3.0, x)
    assert x[:, 1].tolist() == [6, 30, 27] and before[1, 1] == 5 and x.data_ptr() == address
    out = torch.empty(0, device="cuda")
    torch.add(x, 1, out=out)
    assert scaled(out, 1.0)[2, 3] == 34
    assert out.resize_(20)[:2].tolist() == [4, 7]


@check
def partial_writes():
    y = torch.empty(4, 6, device="cuda")
    y[:, ::2] = 1
    assert y[:, ::2].sum() == 12 and y.clone()[:, 0].cpu().tolist() == [1] * 4 and y.double()[0, 2] == 1
    y[:, torch.tensor([1, 3], device="cuda")] = 2.0
    y.masked_fill_(torch.arange(6, device="cuda") == 5, 3)
    assert scaled(y, 1.0).sum() == 40
    z = torch.empty(100, device="cuda")
    scaled(torch.ones(50, device="cuda"), 2.0, z[:50])
    assert z[:50].sum() == 100 and z[torch.tensor([3, 49])].sum() == 4
    assert torch.where(torch.arange(100, device="cuda") < 50, z, 0.0).sum() == 100
    assert torch.cat([z, z])[100:150].sum() == 100
    square = torch.ones(2, 2, device="cuda")
    assert torch.addmm(torch.empty_like(square), square, square, beta=0).sum() == 8
    host = torch.empty(4)
    host[:2] = 1
    assert host.cuda()[:2].sum() == 2


class Triple(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return scaled(x, 3.0)

    @staticmethod
    def backward(ctx, gradient):
        return scaled(gradient.contiguous(), 3.0)


@check
def training():
    x = torch.ones(5, requires_grad=True)
    Triple.apply(x.cuda()).square().sum().backward()
    assert x.grad.tolist() == [18] * 5 and not x.grad.is_cuda

    layers = [nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(8, 3)]
    models = [nn.Sequential(*layers), copy.deepcopy(nn.Sequential(*layers))]
    optimizers = [torch.optim.Adam(model.parameters(), lr=0.1, eps=0.01) for model in models]
    models[1].to("cuda")
    images, labels = torch.randn(4, 1, 6, 6), torch.tensor([0, 1, 2, 0])
    for model, optimizer, device in zip(models, optimizers, ("cpu", "cuda")):
        for _ in range(2):
            optimizer.zero_grad()
            F.cross_entropy(model(images.to(device)), labels.to(device)).backward()
            optimizer.step()
    assert all(type(each) is nn.Parameter and each.grad.is_cuda for each in models[1].parameters())
    torch.testing.assert_close(models[0].state_dict(), models[1].state_dict(), check_device=False)
    assert torch.equal(scaled(models[1][1].running_mean, 1.0), models[1][1].running_mean)
    assert not next(models[1].cpu().parameters()).is_cuda


@check
def precision():
    terms = torch.full((4096, 8), 0.1, dtype=torch.bfloat16, device="cuda")
    bias = torch.zeros(8, dtype=torch.bfloat16, device="cuda", requires_grad=True)
    F.layer_norm(terms, (8,), torch.ones_like(bias), bias).backward(terms)
    assert bias.grad.dtype == torch.bfloat16 and bias.grad.tolist() == [410] * 8
    assert (terms == 0.1).all() and terms.sum(dtype=torch.float32).dtype == torch.float32
    raises(RuntimeError, "dtype", lambda: terms @ torch.ones(8, 8, device="cuda"))

    layer, x = nn.Linear(4, 4).cuda(), torch.ones(2, 4, device="cuda")
    scaler, optimizer = torch.amp.GradScaler(init_scale=4.0), torch.optim.SGD(layer.parameters(), lr=1)
    with torch.autocast("cuda"):
        y = layer(x)
        assert y.dtype == torch.float16 and y.softmax(1).dtype == torch.float32
        assert (x.cpu() @ x.cpu().T).dtype == torch.float32
        loss = y.sum()
    before = layer.bias.detach().clone()
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
    assert torch.equal(layer.bias, before - 2) and layer(x).dtype == torch.float32


@check
def random_numbers():
    torch.manual_seed(7)
    first, host = torch.rand(4, device="cuda"), torch.rand(4)
    torch.manual_seed(7)
    assert torch.equal(torch.rand(4), host) and torch.equal(torch.rand(4, device="cuda"), first)
    assert not torch.equal(first.cpu(), host) and torch.cuda.initial_seed() == 7
    generators = [torch.Generator(device="cuda").manual_seed(1) for _ in range(2)]
    assert isinstance(generators[0], torch.Generator) and generators[0].device.type == "cuda"
    assert torch.equal(*(torch.randn(3, device="cuda", generator=each) for each in generators))


@check
def copies_of_objects():
    x = torch.arange(4.0, device="cuda")
    file = io.BytesIO()
    torch.save(scaled(x, 1.0), file)
    for other in (copy.deepcopy(x), pickle.loads(pickle.dumps(x)), torch.load(io.BytesIO(file.getvalue()))):
        assert other.is_cuda and other.data_ptr() != x.data_ptr() and torch.equal(other, x)
    assert not torch.load(io.BytesIO(file.getvalue()), map_location="cpu").is_cuda
    shared = torch.from_dlpack(x[1:])
    shared += 1
    x *= 2
    assert shared.data_ptr() == x[1:].data_ptr() and shared.tolist() == [4, 6, 8]


@check
def queries():
    properties = torch.cuda.get_device_properties(0)
    assert torch.cuda.get_device_capability() == (properties.major, properties.minor) and torch.cuda.device_count() == 1
    assert torch.cuda.get_device_name().startswith("NVIDIA") and properties.max_threads_per_block == 1024
    gc.collect()
    before, free = torch.cuda.memory_allocated(), torch.cuda.mem_get_info()[0]
    torch.cuda.reset_peak_memory_stats()
    view = torch.zeros(1000, device="cuda")[10:]
    assert torch.cuda.memory_allocated() == before + 4096 and torch.cuda.mem_get_info()[0] == free - 4000
    del view
    assert torch.cuda.memory_allocated() == before and torch.cuda.mem_get_info()[0] == free
    assert torch.cuda.max_memory_allocated() == before + 4096

    side, start, end = torch.cuda.Stream(), torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        assert torch.cuda.current_stream() == side
        y = scaled(torch.ones(8, device="cuda"), 2.0)
    torch.cuda.current_stream().wait_stream(side)
    end.record()
    torch.cuda.synchronize()
    assert start.elapsed_time(end) >= 0 and y.sum() == 16 and torch.cuda.current_stream() == torch.cuda.default_stream()
