"""The names and argument orders of TensorRT 10.3's bindings, which JetPack 6 has."""

import enum

import common
from common import Logger, init_libnvinfer_plugins, nptype  # noqa: F401

__version__ = "10.3.0"

TensorIOMode = enum.Enum("TensorIOMode", "INPUT OUTPUT")


class Runtime:
    def __init__(self, logger):
        assert isinstance(logger, Logger)

    def deserialize_cuda_engine(self, plan):
        return common.deserialise(plan, Engine)


class Engine:
    def __init__(self, spec):
        self.spec = spec
        self.tensors = {tensor["name"]: tensor for tensor in spec["tensors"]}
        self.num_io_tensors = len(self.tensors)

    def get_tensor_name(self, index):
        return self.spec["tensors"][index]["name"]

    def get_tensor_mode(self, name):
        return TensorIOMode.INPUT if self.tensors[name].get("input") else TensorIOMode.OUTPUT

    def get_tensor_location(self, name):
        return common.TensorLocation[self.tensors[name].get("location", "DEVICE")]

    def get_tensor_shape(self, name):
        return tuple(self.tensors[name]["shape"])

    def get_tensor_dtype(self, name):
        return common.DataType[self.tensors[name].get("type", "FLOAT")]

    def get_tensor_format(self, name):
        return common.TensorFormat[self.tensors[name].get("format", "LINEAR")]

    def get_tensor_vectorized_dim(self, name):
        return 1 if "format" in self.tensors[name] else -1

    def get_tensor_components_per_element(self, name):
        return 32 if "format" in self.tensors[name] else 1

    def get_tensor_profile_shape(self, name, profile_index):
        assert profile_index == 0
        return self.tensors[name]["profile"]

    def create_execution_context(self):
        return Context(self)


class Context:
    def __init__(self, engine):
        self.engine, self.state = engine, common.Context(engine.spec)
        self.names = [tensor["name"] for tensor in engine.spec["tensors"]]
        self.addresses = [0] * len(self.names)

    def set_input_shape(self, name, shape):
        return self.state.set_shape(self.names.index(name), shape)

    def get_tensor_shape(self, name):
        return self.state.shape(self.names.index(name))

    def get_max_output_size(self, name):
        return self.engine.tensors[name]["most"]

    def set_tensor_address(self, name, memory):
        self.addresses[self.names.index(name)] = memory
        return True

    def execute_async_v3(self, stream_handle):
        return self.state.run(self.addresses, stream_handle)
