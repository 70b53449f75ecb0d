"""What the recipes' networks share: initialisation, the Muon optimiser and export to ONNX."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from kowairo.arrays import Floats

M = TypeVar("M", bound=nn.Module)


def zeroed(module: M) -> M:
    """Return a module with every weight set to zero, so that it starts by adding nothing."""
    for parameter in module.parameters():
        parameter.data.zero_()
    return module


@torch.no_grad()
def encode(texts: Sequence[str], encoder: str) -> Floats:
    """Return a pretrained sentence encoder's unit vector for each text."""
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(encoder), AutoModel.from_pretrained(encoder)
    parts = []
    for at in range(0, len(texts), 256):
        batch = tokenizer(texts[at : at + 256], padding=True, return_tensors="pt")
        weights = batch["attention_mask"][:, :, None]
        parts.append((model(**batch).last_hidden_state * weights).sum(1) / weights.sum(1))
    return torch.nn.functional.normalize(torch.cat(parts)).numpy()


_MOMENTUM, _DECAY = 0.9, 0.1


class Muon(torch.optim.Optimizer):
    """Steps each matrix along the nearest orthogonal matrix to its momentum.

    torch's own works in bfloat16, which on most CPUs takes longer than the rest of a training step.
    """

    def __init__(self, matrices: Iterable[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.mul_(_MOMENTUM).add_(matrix.grad)
                update = _orthogonal(matrix.grad.add(momentum, alpha=_MOMENTUM).flatten(1))
                matrix.mul_(1 - group["lr"] * _DECAY)
                matrix.add_(
                    update.view_as(matrix), alpha=-0.2 * group["lr"] * max(update.shape) ** 0.5
                )


def optimizers_for(network: torch.nn.Module) -> list[torch.optim.Optimizer]:
    """Return Muon for a network's matrices, and Adam for its tables and vectors."""
    matrices: list[Tensor] = []
    others: list[Tensor] = []
    for parameter in network.parameters():
        is_matrix = parameter.ndim > 1 and 16 <= len(parameter) < 1000 and parameter.shape[1] > 8
        if parameter.requires_grad:
            (matrices if is_matrix else others).append(parameter)
    return [
        Muon(matrices),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True),
    ]


def _orthogonal(x: Tensor) -> Tensor:
    """Run five steps of Jordan's quintic Newton-Schulz iteration."""
    if x.shape[0] > x.shape[1]:
        return _orthogonal(x.T).T.contiguous()
    x = x / (x.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def save_onnx(
    module: nn.Module,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    axes: Mapping[str, Mapping[int, str]],
    path: Path,
) -> None:
    """Trace a module on some inputs. `axes` names those of their axes whose length may change."""
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it keeps each LSTM as one fused operator.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            dynamo=False,
        )
