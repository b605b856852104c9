"""An engine with PyTorch's tensors for buffers: with_torch.py ENGINE pageable | racy | fixed.

`pageable` is a forum thread's loop, whose author timed inference at 1 ms and .cpu() at 40 ms. It
prints the mean microseconds of .cpu() by a CPU timer, and of the GPU's work by events.
"""

import sys
import time

import engines
import numpy as np
import torch
import torch.nn.functional as F

MODE = sys.argv[2]
image = torch.rand(engines.IMAGE, device="cuda")
logits = torch.zeros(engines.LOGITS, device="cuda")
engine, context = engines.load(sys.argv[1])
context.set_tensor_address("image", image.data_ptr())
context.set_tensor_address("logits", logits.data_ptr())
stream = torch.cuda.Stream()
torch.cuda.synchronize()


def timed():
    start, end, times = torch.cuda.Event(True), torch.cuda.Event(True), []
    for _ in range(60):
        start.record()
        context.execute_async_v3(stream.cuda_stream)  # engine
        mask = F.interpolate(logits, size=image.shape[-2:], mode="bilinear", align_corners=True)
        mask = torch.argmax(mask, dim=1).squeeze(0).type(torch.uint8)
        end.record()
        before = time.perf_counter()
        mask = mask.cpu()  # copy
        times.append((1e6 * (time.perf_counter() - before), 1e3 * start.elapsed_time(end)))
        mask = mask.numpy()
    print(*np.mean(times[5:], axis=0))


def frames():
    for _ in range(6):
        frame = torch.rand(engines.IMAGE, device="cuda")
        torch.cuda.synchronize()
        yield frame
        torch.cuda.synchronize()


def output_used_too_soon():
    for frame in frames():
        image.copy_(frame)
        stream.wait_stream(torch.cuda.current_stream())
        context.execute_async_v3(stream.cuda_stream)  # output by
        if MODE == "fixed":
            torch.cuda.current_stream().wait_stream(stream)
        mask = logits.argmax(1)  # output
        mask.cpu()


def input_not_waited_for():
    for frame in frames():
        torch.cuda._sleep(1000000)
        torch.mul(frame, 0.5, out=image)  # input by
        if MODE == "fixed":
            stream.wait_stream(torch.cuda.current_stream())
        context.execute_async_v3(stream.cuda_stream)  # input


if MODE == "pageable":
    with torch.cuda.stream(stream):
        timed()
else:
    output_used_too_soon()
    input_not_waited_for()
