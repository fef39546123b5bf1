"""Choosing where the models run, and in which precision."""

import torch

from dictionaries.files import InputError


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA where it is present, else the CPU."""
    if name == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise InputError("CUDA was asked for, but PyTorch finds no CUDA device on this machine.")
    return torch.device("cpu")


def fastest_float(device: torch.device) -> torch.dtype:
    """16 bits where the hardware multiplies them itself. Emulated, they are slower than 32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def reduced_precision(device: torch.device) -> torch.autocast:
    """For training, whose weights keep 32 bits."""
    return torch.autocast(device.type, torch.bfloat16, fastest_float(device) == torch.bfloat16)
