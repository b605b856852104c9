"""Lets jetson-xfer use whichever TensorRT this Python has. It is built into the program.

    find MODULE...               reports the first of the modules that can be imported
    serve MODULE LIBRARY JOB     has the library do a worker's job, and answers its calls

It runs on Python 3.6 with the standard library alone. It never touches NumPy, since the NumPy
helpers of old bindings fail on a new NumPy. CUDA's memory, streams and timers are the library's.
"""

import contextlib
import ctypes
import hashlib
import importlib
import json
import os
import sys
import tempfile
from typing import Any, Dict, List, Optional, Sequence, Union

Message = Dict[str, Any]

CHANNEL = 3  # base/os/worker.cpp describes what goes through it
TYPES = {
    "FLOAT": ("float32", 32),
    "HALF": ("float16", 16),
    "BF16": ("bfloat16", 16),
    "INT32": ("int32", 32),
    "INT64": ("int64", 64),
    "INT4": ("int4", 4),
    "FP4": ("fp4", 4),
}
ASK = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
ENQUEUE = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_size_t), ctypes.c_size_t)


class Refused(Exception):
    """TensorRT said no. Its log has the cause."""


def member_name(value: Any) -> str:
    return str(value).split(".")[-1]


def error_text(error: BaseException) -> str:
    return str(error) if isinstance(error, Refused) else f"{type(error).__name__}: {error}"


class Bindings:
    """The interface of TensorRT 8.0 to 8.4, and of implicit batches in any TensorRT 8."""

    def __init__(self, engine: Any, context: Any) -> None:
        self.engine, self.context = engine, context
        self.is_implicit = engine.has_implicit_batch_dimension
        # Each profile has its own copy of every binding, and a context starts with the first.
        count = engine.num_bindings // max(1, engine.num_optimization_profiles)
        self.index = {engine.get_binding_name(i): i for i in range(count)}
        self.names = list(self.index)
        self.addresses = [0] * engine.num_bindings

    def is_input(self, name: str) -> bool:
        return bool(self.engine.binding_is_input(self.index[name]))

    def location(self, name: str) -> Any:
        return self.engine.get_location(self.index[name])

    def engine_fact(self, what: str, name: str) -> Any:
        return getattr(self.engine, "get_binding_" + what)(self.index[name])

    def profile(self, name: str) -> Any:
        return self.engine.get_profile_shape(0, self.index[name])

    def set_shape(self, name: str, shape: List[int]) -> bool:
        return bool(self.context.set_binding_shape(self.index[name], tuple(shape)))

    def shape(self, name: str) -> List[int]:
        if self.is_implicit:
            return list(self.engine_fact("shape", name))
        return list(self.context.get_binding_shape(self.index[name]))

    def most_bytes(self, name: str) -> int:
        return -1

    def bind(self, name: str, address: int) -> None:
        self.addresses[self.index[name]] = address

    def enqueue(self, stream: int) -> bool:
        if self.is_implicit:
            return bool(self.context.execute_async(1, self.addresses, stream))
        return bool(self.context.execute_async_v2(self.addresses, stream))


class NamedTensors:
    """The interface of TensorRT 8.5 and later, and of TensorRT for RTX."""

    def __init__(self, engine: Any, context: Any) -> None:
        self.engine, self.context = engine, context
        self.names = [engine.get_tensor_name(i) for i in range(engine.num_io_tensors)]
        self.enqueue = context.execute_async_v3

    def is_input(self, name: str) -> bool:
        return member_name(self.engine.get_tensor_mode(name)) == "INPUT"

    def location(self, name: str) -> Any:
        return self.engine.get_tensor_location(name)

    def engine_fact(self, what: str, name: str) -> Any:
        return getattr(self.engine, "get_tensor_" + what)(name)

    def profile(self, name: str) -> Any:
        return self.engine.get_tensor_profile_shape(name, 0)

    def set_shape(self, name: str, shape: List[int]) -> bool:
        return bool(self.context.set_input_shape(name, tuple(shape)))

    def shape(self, name: str) -> List[int]:
        return list(self.context.get_tensor_shape(name))

    def most_bytes(self, name: str) -> int:
        return int(self.context.get_max_output_size(name))

    def bind(self, name: str, address: int) -> None:
        if not self.context.set_tensor_address(name, address):
            raise Refused(f"the address of '{name}' was refused")


class Model:
    """One engine and one execution context. A method that takes a Message answers a request."""

    def __init__(self, trt: Any) -> None:
        self.trt = trt
        self.logger = trt.Logger(trt.Logger.WARNING)
        self.io: Union[Bindings, NamedTensors]
        self.order: List[str] = []
        self.bound: List[int] = []
        self.cache_path = b""

    def load_plugin(self, request: Message) -> Message:
        path = os.fsdecode(bytes(request["path"]))
        library = ctypes.CDLL(path, ctypes.RTLD_GLOBAL)
        # Most libraries register their plugins as they load. The newer kind waits to be asked.
        if hasattr(library, "getCreators") or hasattr(library, "getPluginCreators"):
            registry = self.trt.get_plugin_registry()
            if hasattr(registry, "load_library"):
                registry.load_library(path)
        return {}

    def load(self, request: Message) -> Message:
        with open(bytes(request["path"]), "rb") as file:
            digest = hashlib.sha256(file.read(request["offset"]))
            plan = file.read()
        digest.update(plan)
        if hasattr(self.trt, "init_libnvinfer_plugins"):
            self.trt.init_libnvinfer_plugins(self.logger, "")
        self.runtime = self.trt.Runtime(self.logger)
        engine = self.runtime.deserialize_cuda_engine(plan)
        if engine is None:
            raise Refused("it could not be deserialised")
        context = self.make_context(engine, bytes(request["cache"]))
        if context is None:
            raise Refused("no execution context could be made")
        is_implicit = hasattr(context, "execute_async") and engine.has_implicit_batch_dimension
        has_names = hasattr(context, "execute_async_v3") and not is_implicit
        self.io = NamedTensors(engine, context) if has_names else Bindings(engine, context)
        self.order = sorted(self.io.names, key=lambda name: not self.io.is_input(name))
        return {
            "sha256": digest.hexdigest(),
            "call": "enqueueV3" if has_names else "enqueue" if is_implicit else "enqueueV2",
            "order": self.io.names,
            "on_host": [n for n in self.order if member_name(self.io.location(n)) == "HOST"],
            "dynamic": [self.shape_range(name) for name in self.order if self.is_dynamic(name)],
        }

    def make_context(self, engine: Any, cache_path: bytes) -> Any:
        """TensorRT for RTX compiles kernels now, so each worker leaves them for the next."""
        strategy = getattr(self.trt, "DynamicShapesKernelSpecializationStrategy", None)
        if strategy is None:
            return engine.create_execution_context()
        self.config = engine.create_runtime_config()
        # Otherwise it would start with slower kernels, and change them in the middle of a run.
        self.config.dynamic_shapes_kernel_specialization_strategy = strategy.EAGER
        self.cache, self.cache_path = self.config.create_runtime_cache(), cache_path
        with contextlib.suppress(OSError), open(cache_path, "rb") as file:
            self.cache.deserialize(file.read())
        self.config.set_runtime_cache(self.cache)
        return engine.create_execution_context(self.config)

    def save_cache(self) -> None:
        if self.cache_path and not os.path.exists(self.cache_path):
            with open(self.cache_path, "wb") as file:
                file.write(self.cache.serialize())

    def is_dynamic(self, name: str) -> bool:
        return self.io.is_input(name) and -1 in list(self.io.engine_fact("shape", name))

    def shape_range(self, name: str) -> Message:
        least, best, most = (list(shape) for shape in self.io.profile(name))
        return {"name": name, "least": least, "best": best, "most": most}

    def set_shapes(self, request: Message) -> Message:
        for given in request["shapes"]:
            if not self.io.set_shape(given["name"], given["shape"]):
                raise Refused(f"the shape of '{given['name']}' was refused")
        return {
            "inputs": [self.describe(name) for name in self.order if self.io.is_input(name)],
            "outputs": [self.describe(name) for name in self.order if not self.io.is_input(name)],
        }

    def describe(self, name: str) -> Message:
        kind = member_name(self.io.engine_fact("dtype", name))
        type_name, bits = TYPES.get(kind, (kind.lower(), 8))
        layout = member_name(self.io.engine_fact("format", name))
        shape = self.io.shape(name)
        if -1 in shape:  # the data decides the size
            size = self.io.most_bytes(name)
            if size < 0:
                raise Refused(f"the size of '{name}' depends on the data, and has no bound")
        else:
            size = (self.padded_count(name, shape, layout, bits) * bits + 7) // 8
        return {
            "name": name,
            "type": type_name,
            "shape": shape,
            "bytes": size,
            "linear": layout == "LINEAR",
        }

    def padded_count(self, name: str, shape: List[int], layout: str, bits: int) -> int:
        steps = [1] * len(shape)
        axis = self.io.engine_fact("vectorized_dim", name)
        if axis >= 0:
            steps[axis] = self.io.engine_fact("components_per_element", name)
        if layout.startswith("DLA"):  # a DLA's rows are padded to at most 64 bytes
            steps[-1] = 512 // bits
        count = 1
        for side, step in zip(shape, steps):
            count *= -(-side // step) * step
        return count

    def enqueue(self, addresses: Any, stream: int) -> bool:
        """The inputs' addresses come first. As in a user's loop, only a change is bound anew."""
        wanted = addresses[: len(self.order)]
        if wanted != self.bound:
            for name, address in zip(self.order, wanted):
                self.io.bind(name, address)
            self.bound = wanted
        return bool(self.io.enqueue(stream))


class Server:
    """The two functions that the library calls. Neither lets an exception into C++."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.reply = ctypes.create_string_buffer(1)
        self.failure: Optional[str] = None
        # TensorRT's own logger prints. One written in Python would be called inside each enqueue.
        self.log = tempfile.TemporaryFile()
        self.log_read = 0
        for stream in (1, 2):
            os.dup2(self.log.fileno(), stream)

    def new_log_lines(self) -> List[str]:
        ctypes.CDLL(None).fflush(None)
        text = os.pread(self.log.fileno(), 1 << 20, self.log_read)
        self.log_read += len(text)
        return text.decode(errors="replace").splitlines()

    def ask(self, text: bytes) -> int:
        """Each reply has the log since the last one. The request "log" asks for no more."""
        request = json.loads(text.decode())
        reply: Message = {"error": self.failure}
        self.failure = None
        try:
            if request["do"] != "log":
                reply = getattr(self.model, request["do"])(request)
        except Exception as error:
            reply = {"error": error_text(error)}
        reply["log"] = self.new_log_lines()
        self.reply = ctypes.create_string_buffer(as_line(reply))
        return ctypes.addressof(self.reply)

    def enqueue(self, addresses: Any, stream: int) -> int:
        try:
            return self.model.enqueue(addresses, stream)
        except Exception as error:
            self.failure = error_text(error)
            return 0


def as_line(message: Message) -> bytes:
    return json.dumps(message, ensure_ascii=False).encode(errors="replace")


def find(modules: Sequence[str]) -> Message:
    """A module that is there and broken says more than one that is missing."""
    errors = []
    for name in modules:
        try:
            version = importlib.import_module(name).__version__
            return {"module": name, "version": ".".join(version.split(".")[:3])}
        except Exception as error:
            is_missing = isinstance(error, ModuleNotFoundError) and error.name == name
            errors.append({"error": error_text(error), "missing": is_missing})
    return min(errors, key=lambda each: bool(each["missing"]))


def serve(module: str, library: str, job: str) -> int:
    entry = ctypes.CDLL(library).jetson_xfer_serve_model
    server = Server(Model(importlib.import_module(module)))
    code = int(entry(job.encode(), ASK(server.ask), ENQUEUE(server.enqueue)))
    if code == 0:
        server.model.save_cache()
    return code


def main(words: List[str]) -> int:
    if words[0] == "serve":
        return serve(*words[1:])
    with contextlib.suppress(OSError):  # the parent has given up
        os.write(CHANNEL, b"R" + as_line(find(words[1:])) + b"\n")
    return 0


if __name__ == "__main__":
    # TensorRT's objects may crash if they are freed in the order that Python's exit would take.
    os._exit(main(sys.argv[1:]))
