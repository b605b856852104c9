"""Builds and loads the engines of the TensorRT tests: engines.py FOLDER NAME....

They are small convolutional networks with seeded weights, for TensorRT 10 or TensorRT for RTX.
"""

import importlib
import importlib.util
import sys
from pathlib import Path

import numpy as np

MODULES = ["tensorrt", "tensorrt_rtx", "tensorrt_rtx_bindings"]
trt = importlib.import_module(next(filter(importlib.util.find_spec, MODULES)))
LOGGER = trt.Logger(trt.Logger.ERROR)
IMAGE, LOGITS = (1, 3, 1024, 2048), (1, 19, 128, 256)
SMALL = (1, 3, 96, 160)


def load(path):
    with open(path, "rb") as file:
        engine = trt.Runtime(LOGGER).deserialize_cuda_engine(file.read())
    return engine, engine.create_execution_context()


class Network:
    def __init__(self):
        self.builder = trt.Builder(LOGGER)
        flag = trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED
        self.layers = self.builder.create_network(1 << int(flag))
        self.config = self.builder.create_builder_config()
        self.weights = []

    def convolve(self, x, channels, stride=1, relu=True):
        spread = (2 / (9 * x.shape[1])) ** 0.5
        weights = np.random.RandomState(channels).normal(0, spread, (channels, x.shape[1], 3, 3))
        # With no mean, a filter answers to edges, so the classes follow the picture.
        self.weights.append((weights - weights.mean((1, 2, 3), keepdims=True)).astype("f4"))
        layer = self.layers.add_convolution_nd(x, channels, (3, 3), trt.Weights(self.weights[-1]))
        layer.stride_nd, layer.padding_nd = (stride, stride), (1, 1)
        if relu:
            layer = self.layers.add_activation(layer.get_output(0), trt.ActivationType.RELU)
        return layer.get_output(0)

    def features(self, shape=SMALL, widths=(16,)):
        x = self.layers.add_input("image", trt.float32, shape)
        for index, width in enumerate(widths):
            x = self.convolve(x, width, stride=2 if index < 3 else 1)
        return x

    def cast(self, x, dtype):
        return self.layers.add_cast(x, dtype).get_output(0)

    def shuffle(self, x, **how):
        layer = self.layers.add_shuffle(x)
        for name, value in how.items():
            setattr(layer, name, value)
        return layer.get_output(0)

    def argmax(self, x):
        return self.layers.add_topk(x, trt.TopKOperation.MAX, 1, 1 << 1).get_output(1)

    def output(self, name, x):
        x.name = name
        self.layers.mark_output(x)

    def plan(self):
        if hasattr(trt, "ComputeCapability"):
            self.config.num_compute_capabilities = 1
            self.config.set_compute_capability(trt.ComputeCapability.CURRENT, 0)
        return bytes(self.builder.build_serialized_network(self.layers, self.config))


def segment(net):
    """It takes milliseconds even on a large GPU."""
    x = net.features(IMAGE, [64, 128] + [256] * 24)
    net.output("logits", net.convolve(x, LOGITS[1], relu=False))


def half_last(net):
    """Half-precision logits with their classes last, after an auxiliary head."""
    x = net.features()
    net.output("aux", net.convolve(x, 7, relu=False))
    logits = net.cast(net.convolve(x, 7, relu=False), trt.float16)
    net.output("logits", net.shuffle(logits, first_transpose=(0, 2, 3, 1)))


def class_map(net):
    net.output("classes", net.argmax(net.convolve(net.features(), 7, relu=False)))


def lane(net):
    """One channel of logits, from a picture of any size."""
    net.output("lane", net.convolve(net.features((1, 3, -1, -1)), 1, relu=False))
    profile = net.builder.create_optimization_profile()
    profile.set_shape("image", (1, 3, 32, 32), SMALL, (1, 3, 512, 512))
    net.config.add_optimization_profile(profile)


def detector(net):
    x = net.features()
    scores = net.convolve(x, 5, relu=False)
    net.output("boxes", net.shuffle(net.convolve(x, 4), reshape_dims=(1, 4, -1)))
    net.output("scores", net.cast(net.shuffle(scores, reshape_dims=(1, 5, -1)), trt.float16))
    net.output("labels", net.shuffle(net.argmax(scores), reshape_dims=(1, -1)))


def branching(net):
    """The data chooses a branch, so enqueueing it may wait for the GPU."""
    x = net.features()
    largest, least = (
        net.layers.add_reduce(x, how, 0b1111, False).get_output(0)
        for how in (trt.ReduceOperation.MAX, trt.ReduceOperation.MIN)
    )
    is_lit = net.layers.add_elementwise(largest, least, trt.ElementWiseOperation.GREATER)
    choice = net.layers.add_if_conditional()
    choice.set_condition(is_lit.get_output(0))
    inside = choice.add_input(x).get_output(0)
    branches = net.convolve(inside, 3), net.convolve(inside, 3, relu=False)
    net.output("logits", choice.add_output(*branches).get_output(0))


if __name__ == "__main__":
    for network_name in sys.argv[2:]:
        network = Network()
        globals()[network_name](network)
        Path(sys.argv[1], network_name + ".plan").write_bytes(network.plan())
