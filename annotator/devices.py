"""Choosing where the models run."""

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
