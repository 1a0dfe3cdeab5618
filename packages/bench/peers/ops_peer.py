"""Times the cases of src/ops/cases.ts in PyTorch, on one thread, and prints their median milliseconds as JSON.

  ops_peer.py CASES.json
"""
import json, statistics, sys, time
from functools import reduce

import torch
from torch import nn
from torch.nn import functional as F

job = json.load(open(sys.argv[1]))
torch.set_num_threads(1)
torch.set_default_dtype(getattr(torch, job["dtype"]))
ids = 5 * torch.arange(job["rows"]) % 7


def with_gradient(*shape):
    weight = torch.ones(shape, requires_grad=True)
    weight.grad = torch.ones(shape)
    return [weight]


def median_seconds(step):
    times, stop = [], time.perf_counter() + job["seconds"]
    while time.perf_counter() < stop or len(times) < 8:
        began = time.perf_counter()
        step()
        times.append(time.perf_counter() - began)
    return statistics.median(times[3:])


def milliseconds(case):
    inputs = [(torch.rand(shape) + 0.5).requires_grad_() for shape in case["shapes"]]
    layer = eval(case.get("layer", "None"))
    leaves = inputs + (list(layer.parameters()) if isinstance(layer, nn.Module) else [])
    run = eval(f"lambda layer, x=None, y=None, z=None: {case['theirs']}")

    def step():
        for leaf in leaves:
            leaf.grad = None
        result = run(layer, *inputs)
        if result is not None and result.requires_grad:
            result.sum().backward()

    median_seconds(step)  # the allocator settles meanwhile
    return 1000 * median_seconds(step)


print(json.dumps([milliseconds(case) for case in job["cases"]]))
