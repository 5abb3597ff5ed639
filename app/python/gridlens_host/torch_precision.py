"""16-bit floats as a GPU treats them: each operation works in float32 and rounds once, and autocast picks the types."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import torch

from gridlens_host import torch_tensors

HALVES = (torch.float16, torch.bfloat16)
# These round nothing, or depend on the type's own steps and range.
EXACT = {"copy", "fill", "zero", "eq", "ne", "lt", "le", "gt", "ge", "equal", "isin", "nextafter", "nan_to_num"}
EXACT |= {"cat", "index", "index_select", "gather", "where", "masked_fill", "_local_scalar_dense", "searchsorted"}
EXACT |= {
    "bucketize",
    "complex",
    "polar",
    "uniform",
    "random",
    "exponential",
    "_amp_foreach_non_finite_check_and_unscale",
}
# These take float32 beside 16 bits. All results of the first kind but one are statistics, which stay in float32.
NORMS = {"native_layer_norm", "native_batch_norm", "_native_batch_norm_legit"}
NORM_GRADIENTS = {"native_layer_norm_backward", "native_batch_norm_backward"}

# What autocast does to the arguments of each operation, as torch.amp documents it.
TO_HALF = """addbmm addmm addmv addr baddbmm bmm chain_matmul conv1d conv2d conv3d conv_tbc conv_transpose1d
conv_transpose2d conv_transpose3d convolution einsum gru_cell linalg_multi_dot linalg_vecdot linear lstm_cell matmul mm
mv prelu rnn_relu_cell rnn_tanh_cell scaled_dot_product_attention"""
TO_FLOAT = """acos asin binary_cross_entropy_with_logits cdist cosh cosine_embedding_loss cosine_similarity cumprod
cumsum dist erfinv exp expm1 frobenius_norm group_norm hinge_embedding_loss huber_loss kl_div l1_loss layer_norm
linalg_matrix_norm linalg_vector_norm log log10 log1p log2 log_softmax logsumexp margin_ranking_loss mse_loss
multi_margin_loss multilabel_margin_loss native_layer_norm nll_loss nll_loss2d norm nuclear_norm pdist poisson_nll_loss
pow prod reciprocal renorm rms_norm rsqrt sinh smooth_l1_loss soft_margin_loss softmax softplus sum tan
triplet_margin_loss upsample_bicubic2d upsample_bilinear2d upsample_linear1d upsample_nearest1d upsample_nearest2d
upsample_nearest3d upsample_trilinear3d"""
TO_WIDEST = "addcdiv addcmul atan2 bilinear cross dot grid_sampler index_put scatter_add tensordot vdot"
AUTOCAST = torch._C.DispatchKey.AutocastCUDA


def _flat(value: Any) -> list[Any]:
    return [leaf for each in value for leaf in _flat(each)] if isinstance(value, list | tuple) else [value]


def _floats(values: Any) -> list[Any]:
    return [each for each in _flat(list(values)) if isinstance(each, torch.Tensor) and each.is_floating_point()]


def _cast(value: Any, dtype: Any, is_wanted: Callable[[Any], bool]) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_cast(each, dtype, is_wanted) for each in value)
    return value.to(dtype) if isinstance(value, torch.Tensor) and is_wanted(value) else value


def _narrow_type(name: str, arguments: dict[str, Any]) -> Any:
    """The 16-bit type that the operation works in, if any. It is left to PyTorch to promote or refuse a mixture."""
    floats = _floats(arguments.values())
    if not floats or name.removesuffix("_") in EXACT:
        return None
    if name in NORMS or name in NORM_GRADIENTS:
        floats = floats[:1]
    types = {each.dtype for each in floats if each.dim()} or {each.dtype for each in floats}
    types |= {value for value in arguments.values() if isinstance(value, torch.dtype)}
    return types.pop() if len(types) == 1 and types <= set(HALVES) else None


def computed(name: str, invoke: Callable[[dict[str, Any]], Any], arguments: dict[str, Any], written: list[str]) -> Any:
    """Invokes an operation on host tensors. The CPU's own code for 16 bits may round at each step of a sum."""
    narrow = _narrow_type(name, arguments)
    if narrow is None:
        return invoke(arguments)
    wide = {
        key: torch.float32 if value is narrow else _cast(value, torch.float32, lambda tensor: tensor.dtype == narrow)
        for key, value in arguments.items()
    }
    results = invoke(wide)
    for key in written:
        for target, result in zip(_floats([arguments[key]]), _floats([wide[key]])):
            (target if target.shape == result.shape else target.resize_(result.shape)).copy_(result)

    def rounded(value: Any) -> Any:
        return _cast(value, narrow, lambda tensor: tensor.dtype == torch.float32)

    weight = arguments.get("weight")
    if name in NORMS or (name in NORM_GRADIENTS and weight is not None and weight.dtype != narrow):
        return (rounded(results[0]), *results[1:])
    return rounded(results)


def _is_castable(tensor: Any) -> bool:
    return torch_tensors.is_on_device(tensor) and tensor.is_floating_point() and tensor.dtype != torch.float64


def _autocast(operation: Any, policy: str, *args: Any, **kwargs: Any) -> Any:
    with torch._C._ExcludeDispatchKeyGuard(torch._C.DispatchKeySet(AUTOCAST)):
        has_float = any(_is_castable(each) and each.dtype == torch.float32 for each in _floats(args))
        is_float = policy is TO_FLOAT or (policy is TO_WIDEST and has_float)
        dtype = torch.float32 if is_float else torch.get_autocast_dtype("cuda")
        return operation(*_cast(args, dtype, _is_castable), **kwargs)


@functools.cache
def _register_autocast() -> None:
    """PyTorch's own rules apply only to tensors of its CUDA backend."""
    library = torch_tensors.library()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That they replace PyTorch's own.
        for policy in (TO_HALF, TO_FLOAT, TO_WIDEST):
            for name in policy.split():
                packet = getattr(torch.ops.aten, name)
                for operation in (getattr(packet, variant) for variant in packet.overloads()):
                    has = torch._C._dispatch_has_kernel_for_dispatch_key
                    if torch._C._dispatch_has_kernel(operation.name()) and has(operation.name(), AUTOCAST):
                        library.impl(operation, functools.partial(_autocast, operation, policy), AUTOCAST.name)


def install() -> None:
    enter = torch.autocast.__enter__

    @functools.wraps(enter)
    def enter_on_device(context: Any) -> Any:
        if context.device == "cuda":
            _register_autocast()
            # A CUDA tensor carries this key itself. PyTorch masks it out wherever autocast is off.
            torch._C._dispatch_tls_set_dispatch_key_included(AUTOCAST, True)
        return enter(context)

    torch.autocast.__enter__ = enter_on_device
