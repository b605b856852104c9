"""What the two fake TensorRT modules share. They prove nothing about a GPU.

A plan is a tag, 28 bytes of nothing, and JSON that lists its tensors. Running one writes its
`values` to each output's address, which the tests keep on the host.
"""

import ctypes
import enum
import json
import os
import struct
import sys

DataType = enum.Enum("DataType", "FLOAT HALF INT8 INT32 BOOL UINT8 FP8 BF16 INT64 INT4")
TensorFormat = enum.Enum("TensorFormat", "LINEAR CHW32")
TensorLocation = enum.Enum("TensorLocation", "DEVICE HOST")
PACKING = {"FLOAT": "f", "HALF": "e", "INT32": "i", "INT64": "q"}
stock_plugins = []


def log(level, message):
    os.write(2, "[12/31/2021-12:00:00] [TRT] [{}] {}\n".format(level, message).encode())


class Logger:
    WARNING = 2

    def __init__(self, severity):
        assert severity == self.WARNING


def init_libnvinfer_plugins(logger, namespace):
    stock_plugins.append(namespace)
    return True


def nptype(dtype):
    raise AttributeError("module 'numpy' has no attribute 'bool'")


def is_registered(plugin):
    return stock_plugins if plugin == "stock" else hasattr(ctypes.CDLL(None), plugin)


def deserialise(plan, engine_class):
    assert "numpy" not in sys.modules and plan[1:4] == b"trt"
    spec = json.loads(plan[32:].decode())
    if "plugin" in spec and not is_registered(spec["plugin"]):
        spec["error"] = "getPluginCreator could not find plugin: " + spec["plugin"]
    if "warning" in spec:
        log("W", spec["warning"])
    return log("E", spec["error"]) if "error" in spec else engine_class(spec)


class Context:
    def __init__(self, spec):
        self.spec, self.tensors, self.given = spec, spec["tensors"], {}

    def set_shape(self, index, shape):
        assert isinstance(shape, tuple) and self.tensors[index].get("input")
        self.given[index] = shape
        return True

    def shape(self, index):
        """An output's open sides are an eighth of the dynamic input's."""
        tensor = self.tensors[index]
        if index in self.given or not self.given:
            return self.given.get(index, tuple(tensor["shape"]))
        (picture,) = self.given.values()
        return tuple(b // 8 if a < 0 else a for a, b in zip(tensor["shape"], picture))

    def run(self, addresses, stream):
        assert stream == 77 and all(addresses)
        if "fails" in self.spec:
            log("E", self.spec["fails"])
            return False
        for tensor, address in zip(self.tensors, addresses):
            values = tensor.get("values", [])
            data = b"".join(struct.pack(PACKING[tensor.get("type", "FLOAT")], v) for v in values)
            ctypes.memmove(address, data, len(data))
        return True
