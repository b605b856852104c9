"""Races between streams in PyTorch, each with its fix: streams_torch.py [fixed] NAME....

A race runs once, on two lines that are marked with its name. The kinds are from PyTorch's notes on
CUDA streams, its sanitizer's manual, and the prefetching loaders that people write.
"""

import faulthandler
import sys
import threading

import torch

FIXED = sys.argv[1] == "fixed"
SHAPE = (1024, 1024)


def filled(value, shape=SHAPE):
    tensor = torch.full(shape, float(value), device="cuda")
    torch.cuda.synchronize()
    return tensor


def wait_if_fixed(later, earlier):
    if FIXED:
        later.wait_stream(earlier)


def expect(tensor, value):
    torch.cuda.synchronize()
    assert not FIXED or bool(((tensor.float() - float(value)).abs() < 1e-3).all())


def side_sum(main, side):
    values = filled(0, (100, 100))
    values.uniform_(1, 2)  # side-sum by
    wait_if_fixed(side, main)
    with torch.cuda.stream(side):
        total = values.sum()  # side-sum
    torch.cuda.synchronize()
    expect(total >= 10000, True)


def in_place(main, side):
    values = filled(1)
    values.add_(1)  # in-place by
    wait_if_fixed(side, main)
    with torch.cuda.stream(side):
        torch.mul(values, 5, out=values)  # in-place
    expect(values, 10)


def no_join(main, side):
    weights = filled(1)
    with torch.cuda.stream(side):
        product = weights @ weights  # no-join by
    wait_if_fixed(main, side)
    result = product.relu()  # no-join
    expect(result, 1024)


def matmul_input(main, side):
    weights, features = filled(1), filled(0)
    features.fill_(2)  # matmul-input by
    wait_if_fixed(side, main)
    with torch.cuda.stream(side):
        product = features @ weights  # matmul-input
    expect(product, 2048)


def convolution(main, side):
    weights, image = filled(1, (16, 16, 3, 3)), filled(0, (1, 16, 128, 128))
    image.add_(1)  # convolution by
    wait_if_fixed(side, main)
    with torch.cuda.stream(side):
        features = torch.nn.functional.conv2d(image, weights)  # convolution
    expect(features, 144)


def prefetch(main, side):
    batch = torch.full(SHAPE, 3.0).pin_memory()
    with torch.cuda.stream(side):
        on_gpu = batch.cuda(non_blocking=True)  # prefetch by
    wait_if_fixed(main, side)
    scores = on_gpu.softmax(1)  # prefetch
    expect(scores, 1 / 1024)


def overwritten_input(main, side):
    frame, next_frame = filled(1), torch.full(SHAPE, 3.0).pin_memory()
    result = frame.t() + frame  # overwritten-input by
    wait_if_fixed(side, main)
    with torch.cuda.stream(side):
        frame.copy_(next_frame, non_blocking=True)  # overwritten-input
    expect(result, 2)


def side_download(main, side):
    logits = filled(1)
    mask = logits > 0  # side-download by
    wait_if_fixed(side, main)
    with torch.cuda.stream(side):
        on_cpu = mask.cpu()  # side-download
    expect(on_cpu, True)


def record_stream(main, side):
    frame = filled(1, (3000, 1000))
    with torch.cuda.stream(side):
        torch.cuda._sleep(20000000)
        result = frame * 2  # record-stream by
    if FIXED:
        frame.record_stream(side)
    del frame
    torch.full((3000, 1000), 7.0, device="cuda")  # record-stream
    expect(result, 2)


def early_event(main, side):
    values, done = filled(1), torch.cuda.Event()
    done.record()
    values.mul_(3)  # early-event by
    if FIXED:
        done.record()
    side.wait_event(done)
    with torch.cuda.stream(side):
        halves = values[512:].half()  # early-event
    expect(halves, 3)


def branches(main, side):
    left, right = filled(1), filled(1)
    with torch.cuda.stream(side):
        right.mul_(2)  # branches by
    left.mul_(2)
    wait_if_fixed(main, side)
    both = torch.cat([left, right])  # branches
    expect(both, 2)


def gradient(main, side):
    weights = filled(1).requires_grad_()
    weights.grad = filled(0)
    with torch.cuda.stream(side):
        weights.grad.add_(3)  # gradient by
    wait_if_fixed(main, side)
    with torch.no_grad():
        torch._foreach_add_([weights], [weights.grad], alpha=-1)  # gradient
    expect(weights, -2)


def tokens(main, side):
    table, words = filled(2), torch.arange(1024).pin_memory()
    words_on_gpu = filled(0, (1024,)).long()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        words_on_gpu.copy_(words, non_blocking=True)  # tokens by
    wait_if_fixed(main, side)
    vectors = torch.nn.functional.embedding(words_on_gpu, table)  # tokens
    expect(vectors, 2)


def graph_input(main, side):
    source, graph = filled(0), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = (source + 1) * 2
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        source.fill_(4)  # graph-input by
    wait_if_fixed(main, side)
    graph.replay()  # graph-input
    expect(result, 10)


def graph_output(main, side):
    source, graph = filled(3), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = (source + 1) * 2
    torch.cuda.synchronize()
    graph.replay()  # graph-output by
    wait_if_fixed(side, main)
    with torch.cuda.stream(side):
        best = result.amax(1)  # graph-output
    expect(best, 8)


def worker_thread(main, side):
    frame = filled(0)

    def decode():
        with torch.cuda.stream(side):
            frame.add_(5)  # worker-thread by

    worker = threading.Thread(target=decode)
    worker.start()
    worker.join()
    wait_if_fixed(main, side)
    small = torch.nn.functional.avg_pool2d(frame[None], 2)  # worker-thread
    expect(small, 5)


def own_parts(main, side):
    """Rows, columns and channels of one tensor, with one input for all."""
    source, shared = filled(1, (512, 512, 2)), filled(0, (512, 512, 2))
    for axis in range(3):
        for stream, part, given in zip((main, side), shared.chunk(2, axis), source.chunk(2, axis)):
            with torch.cuda.stream(stream):
                part.add_(given * torch.rand_like(given).round()).sum()
        torch.cuda.synchronize()
    assert shared.max() == 3


def run_side_by_side(model, batch, streams):
    """cuDNN and cuBLAS in each stream, on the same weights."""
    with torch.no_grad():
        right = model(batch)
        torch.cuda.synchronize()
        for _ in range(3):
            results = []
            for stream in streams:
                with torch.cuda.stream(stream):
                    results.append(model(batch))
            torch.cuda.synchronize()
            assert all(torch.allclose(result, right, atol=1e-2) for result in results)


def small_network():
    nn = torch.nn
    layers = [nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)]
    layers += [nn.Conv2d(32, 64, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(4), nn.Flatten()]
    return nn.Sequential(*layers, nn.Linear(1024, 2)).cuda()


def libraries(main, side):
    images = torch.rand(8, 3, 64, 64, device="cuda")
    run_side_by_side(small_network().eval(), images, (main, side))
    run_side_by_side(small_network().eval().half(), images.half(), (main, side))
    encoder = torch.nn.TransformerEncoderLayer(128, 4, batch_first=True).cuda().eval()
    run_side_by_side(encoder, torch.rand(4, 64, 128, device="cuda"), (main, side))


def prefetching_loader(main, side):
    torch.manual_seed(0)
    images = torch.rand(256, 3, 32, 32)
    data = torch.utils.data.TensorDataset(images, (images[:, 0].mean((1, 2)) > 0.5).long())
    loader = torch.utils.data.DataLoader(data, batch_size=32, pin_memory=True)
    model = small_network()
    optimiser = torch.optim.Adam(model.parameters(), 1e-4)

    def prefetched():
        ready = None
        for batch, labels in loader:
            with torch.cuda.stream(side):
                coming = batch.cuda(non_blocking=True).sub_(0.5), labels.cuda(non_blocking=True)
            if ready:
                yield ready
            main.wait_stream(side)
            for tensor in coming:
                tensor.record_stream(main)
            ready = coming
        yield ready

    epochs = []
    for _ in range(3):
        losses = []
        for batch, labels in prefetched():
            loss = torch.nn.functional.cross_entropy(model(batch), labels)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.detach())
        epochs.append(torch.stack(losses).mean().item())
    assert epochs[-1] < epochs[0]


faulthandler.enable()
for name in sys.argv[1 + FIXED :]:
    torch.cuda.empty_cache()
    globals()[name.replace("-", "_")](torch.cuda.current_stream(), torch.cuda.Stream())
print("ran to its end")
