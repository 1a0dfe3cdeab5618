"""Writes ops.json: PyTorch's values and gradients for the cases of ../pytorch-ops.test.ts."""
import json, pathlib

import torch
from torch import nn
from torch.nn import functional as F

torch.manual_seed(1)
torch.set_default_dtype(torch.float64)


def lstm(x, hidden, cell, *weights):
    layer = nn.LSTM(2, 2, num_layers=2, bidirectional=True, batch_first=True)
    names = [name for name, _ in layer.named_parameters()]
    output, finals = torch.func.functional_call(layer, dict(zip(names, weights)), (x, (hidden, cell)))
    return torch.cat([part.flatten() for part in (output, *finals)])


def sgd(start):
    weight = start.detach().clone().requires_grad_()
    optimizer = torch.optim.SGD([weight], lr=0.1, momentum=0.9, weight_decay=0.3)
    for _ in range(3):
        optimizer.zero_grad()
        (weight**3).sum().backward()
        optimizer.step()
    return weight.detach()


BLOCK, MATRIX, TARGETS = [2, 3, 4], [3, 4], torch.tensor([2, -1, 0])
WEIGHTS = [list(weight.shape) for weight in nn.LSTM(2, 2, num_layers=2, bidirectional=True).parameters()]
CASES = {
    "select": ([BLOCK], lambda x: x.select(1, -2)),
    "squeeze": ([[1, 3, 1]], lambda x: x.squeeze() * x.squeeze(0)),
    "permute": ([BLOCK], lambda x: x.permute(2, 0, 1)),
    "split": ([BLOCK], lambda x: x.split(3, -1)[1] * x.split([1, 2], 1)[0]),
    "pad": ([BLOCK], lambda x: F.pad(x, [1, 2, 0, 1], value=7)),
    "clone": ([MATRIX], torch.clone),
    "logaddexp": ([[3, 1], [4]], torch.logaddexp),
    "log1p": ([MATRIX], lambda x: torch.log1p(x * x)),
    "cumsum": ([BLOCK], lambda x: x.cumsum(1)),
    "sin": ([MATRIX], lambda x: (9 * x).sin()),
    "cos": ([MATRIX], lambda x: (9 * x).cos()),
    "gelu": ([BLOCK], lambda x: F.gelu(3 * x)),
    "crossEntropy": ([MATRIX], lambda x: F.cross_entropy(x, TARGETS, ignore_index=-1) + F.cross_entropy(x, TARGETS, ignore_index=-1, reduction="none")),
    "LayerNorm": ([BLOCK, MATRIX, MATRIX], lambda x, weight, bias: F.layer_norm(x, MATRIX, weight, bias, 0.01)),
    "Lstm": ([[2, 3, 2], [4, 2, 2], [4, 2, 2], *WEIGHTS], lstm),
    "Sgd": ([MATRIX], sgd),
    "arange": ([], lambda: torch.cat([torch.arange(3.0), torch.arange(2.0, 5), torch.arange(1, -0.6, -0.5)])),
    "ones and eye": ([], lambda: torch.ones(3, 1) + torch.eye(3)),
    "oneHot": ([], lambda: F.one_hot(torch.tensor([[2, 0], [1, 1]]), 3)),
}

results = {}
for name, (shapes, f) in CASES.items():
    inputs = [torch.randn(shape).round(decimals=2).requires_grad_() for shape in shapes]
    y = f(*inputs)
    gradients = torch.autograd.grad((y * y).sum(), inputs) if y.requires_grad else []
    results[name] = {"inputs": [x.tolist() for x in inputs], "y": y.tolist(), "gradients": [g.tolist() for g in gradients]}
pathlib.Path(__file__).with_suffix(".json").write_text(json.dumps(results, separators=(",", ":")) + "\n")
