"""The names and argument orders of TensorRT 8.2's bindings, which JetPack 4 has."""

import common
from common import Logger, init_libnvinfer_plugins, nptype  # noqa: F401

__version__ = "8.2.1.8"


class Runtime:
    def __init__(self, logger):
        assert isinstance(logger, Logger)

    def deserialize_cuda_engine(self, plan):
        return common.deserialise(plan, Engine)


class Engine:
    def __init__(self, spec):
        self.spec, self.tensors = spec, spec["tensors"]
        self.has_implicit_batch_dimension = spec.get("implicit", False)
        self.num_optimization_profiles = spec.get("profiles", 1)
        self.num_bindings = len(self.tensors) * self.num_optimization_profiles

    def get_binding_name(self, index):
        return self.tensors[index]["name"]

    def binding_is_input(self, index):
        return self.tensors[index].get("input", False)

    def get_location(self, index):
        return common.TensorLocation[self.tensors[index].get("location", "DEVICE")]

    def get_binding_shape(self, index):
        return tuple(self.tensors[index]["shape"])

    def get_binding_dtype(self, index):
        return common.DataType[self.tensors[index].get("type", "FLOAT")]

    def get_binding_format(self, index):
        return common.TensorFormat[self.tensors[index].get("format", "LINEAR")]

    def get_binding_vectorized_dim(self, index):
        return 1 if "format" in self.tensors[index] else -1

    def get_binding_components_per_element(self, index):
        return 32 if "format" in self.tensors[index] else 1

    def get_profile_shape(self, profile_index, binding):
        assert profile_index == 0
        return self.tensors[binding]["profile"]

    def create_execution_context(self):
        return Context(self)


class Context:
    def __init__(self, engine):
        self.engine, self.state = engine, common.Context(engine.spec)
        self.set_binding_shape, self.get_binding_shape = self.state.set_shape, self.state.shape

    def execute_async(self, batch_size, bindings, stream_handle):
        assert self.engine.has_implicit_batch_dimension and batch_size == 1
        return self.state.run(bindings, stream_handle)

    def execute_async_v2(self, bindings, stream_handle):
        assert not self.engine.has_implicit_batch_dimension
        assert len(bindings) == self.engine.num_bindings
        return self.state.run(bindings[: len(self.engine.tensors)], stream_handle)
