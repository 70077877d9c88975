"""Training in bfloat16, for a network that chooses to. Agents play in float32 on any machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch

COMPUTE_TYPE = ContextVar("compute_type", default=torch.float32)


@contextmanager
def bfloat16_where_fast(device: torch.device, wanted: bool) -> Iterator[None]:
    """Without instructions for it, bfloat16 is several times as slow as float32."""
    if device.type == "cuda":
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_fast = torch.cpu._is_avx512_bf16_supported()
    token = COMPUTE_TYPE.set(torch.bfloat16 if wanted and is_fast else torch.float32)
    try:
        yield
    finally:
        COMPUTE_TYPE.reset(token)
