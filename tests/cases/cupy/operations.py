# Ordinary array operations, each held to NumPy's. None of CuPy's own kernels may give a finding.
import cupy as cp
import numpy as np

source = np.random.default_rng(1)
matrix, other = source.normal(size=(2, 6, 6)).astype(np.float32)
numbers = source.integers(0, 9, 700)
operations = {
    "creation": lambda xp, a, b, n: xp.eye(6) + xp.linspace(0, 1, 6) + xp.full((6, 1), 2) + xp.ones_like(a),
    "slices": lambda xp, a, b, n: xp.concatenate([a[::-2, 1:], b.T[:2, :5]]),
    "masks": lambda xp, a, b, n: n[n > 4][xp.array([3, 1, 2])],
    "reductions": lambda xp, a, b, n: a.sum(0) + b.max(1) + a.std() + n.argmax(),
    "cumsum": lambda xp, a, b, n: xp.cumsum(n)[:6] + xp.cumsum(a, axis=1) + xp.cumsum(n)[-1],
    "pad": lambda xp, a, b, n: xp.pad(a, 1),
    "bincount": lambda xp, a, b, n: xp.bincount(n),
    "sort": lambda xp, a, b, n: xp.sort(a, axis=0) + xp.argsort(b) + xp.unique(n)[:6],
    "product": lambda xp, a, b, n: a[:4] @ b.T[:, :3] + xp.dot(a, b[0])[:3],
    "batches": lambda xp, a, b, n: a.reshape(3, 2, 6) @ b.reshape(3, 6, 2) + a.reshape(3, 2, 6) @ b[:, :2],
    "integer product": lambda xp, a, b, n: n[:36].reshape(6, 6) @ n[36:54].reshape(6, 3),
    "fortran": lambda xp, a, b, n: xp.asfortranarray(a[:4]),
    "half": lambda xp, a, b, n: a.astype(xp.float16) * 2,
    "linalg": lambda xp, a, b, n: xp.linalg.solve(a, b) + xp.linalg.norm(a) + xp.linalg.svd(b)[1],
    "fft": lambda xp, a, b, n: xp.fft.fftshift(xp.fft.fft2(a)),
}
for name, operation in operations.items():
    got = operation(cp, cp.asarray(matrix), cp.asarray(other), cp.asarray(numbers))
    expected = operation(np, matrix, other, numbers)
    assert isinstance(got, cp.ndarray) and got.dtype == expected.dtype, name
    np.testing.assert_allclose(got.get(), expected, rtol=1e-4, atol=1e-4, err_msg=name)

cp.random.seed(3)
first = cp.random.rand(2000, dtype=cp.float32)
cp.random.seed(3)
assert (first == cp.random.rand(2000, dtype=cp.float32)).all() and abs(first.mean() - 0.5) < 0.05
assert abs(cp.random.normal(5, 2, 2001).std() - 2) < 0.2
assert set(cp.random.randint(2, 5, 99).tolist()) == {2, 3, 4}
assert cp.random.default_rng(1).random((2, 3), dtype=cp.float32).dtype == cp.float32

pool = cp.get_default_memory_pool()
before = pool.used_bytes()
kept = cp.empty(100, cp.uint8)
assert pool.used_bytes() == before + 512
del kept
assert pool.used_bytes() == before
device, properties = cp.cuda.Device(), cp.cuda.runtime.getDeviceProperties(0)
print(device.compute_capability, device.attributes["MaxThreadsPerBlock"], properties["warpSize"])
