"""Gives the real PyTorch, in its CUDA or its CPU build, the device that gridlens plays."""

import functools
from typing import Any

import torch

from gridlens_host import channel, libraries, script

OLDEST = "2.6"
TESTED = "2.9 and 2.16"


def _uncompiled(model: Any = None, **_options: Any) -> Any:
    """torch.compile changes no result, and its kernels are not the user's. A Triton kernel within is still launched."""
    return _uncompiled if model is None else model


def _install_extensions() -> None:
    from gridlens_host import torch_extension

    torch_extension.install()


def _install_parts() -> None:
    from gridlens_host import (
        torch_cuda,
        torch_memory,
        torch_operations,
        torch_pinned,
        torch_placement,
        torch_precision,
        torch_random,
        torch_sharing,
        torch_streams,
    )

    parts = torch_operations, torch_precision, torch_random, torch_streams, torch_cuda, torch_sharing, torch_pinned
    for part in (*parts, torch_placement):
        part.install()
    channel.before_device_work.append(torch_memory.update_device)
    torch.compile = _uncompiled
    libraries.after_import("torch.utils.cpp_extension", _install_extensions)


@functools.cache
def install() -> None:
    advice = f"gridlens is tested with PyTorch {TESTED}"
    if torch.__version__ < OLDEST:
        raise script.Refusal(f"PyTorch {torch.__version__} is too old; {advice}")
    try:
        _install_parts()
    except (AttributeError, ImportError, RuntimeError, TypeError) as error:
        raise script.Refusal(f"PyTorch {torch.__version__} cannot be given the device ({error}); {advice}") from error
