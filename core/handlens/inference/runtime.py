"""Running a full-int8 network in TensorFlow Lite's runtime.

Training gives a network scales on which all the runtime's kernels round alike, so the quickest may be used.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handlens.arrays import Floats
from handlens.errors import BundleError

try:
    from ai_edge_litert.interpreter import Interpreter
except ModuleNotFoundError:  # 32-bit Raspberry Pi OS has the runtime under its old name only
    from tflite_runtime.interpreter import Interpreter

_Steps = NDArray[np.int8]
_BATCH_ROWS = 32
_stderr_lock = threading.Lock()


class Int8Network:
    """An int8 network that takes and gives floats. Safe to share between threads."""

    def __init__(self, flatbuffer: bytes) -> None:
        self._flatbuffer = flatbuffer
        self._lock = threading.Lock()
        # Resizing an interpreter plans its memory again, so each batch size keeps its own.
        self._interpreters = {1: _interpreter(flatbuffer, 1)}
        self._input, self._output = (
            self._interpreters[1].get_input_details()[0],
            self._interpreters[1].get_output_details()[0],
        )
        if self._input["dtype"] != np.int8 or self._output["dtype"] != np.int8:
            raise BundleError("the network is not a full-int8 model")
        self.input_size, self.output_size = int(self._input["shape"][-1]), int(self._output["shape"][-1])
        self.logit_step, zero = self._output["quantization"]
        self.logit_range = (-128 - zero) * self.logit_step, (127 - zero) * self.logit_step

    def logits(self, inputs: Floats) -> Floats:
        """Turn (n, input_size) inputs into (n, output_size) logits."""
        scale, zero = self._input["quantization"]
        steps = np.rint(inputs / scale + zero).clip(-128, 127).astype(np.int8)
        outputs = np.empty((len(steps), self.output_size))
        # Whole batches, and then the rest one by one.
        batched = len(steps) - len(steps) % _BATCH_ROWS
        with self._lock:
            for start, stop in pairwise([*range(0, batched, _BATCH_ROWS), *range(batched, len(steps) + 1)]):
                outputs[start:stop] = self._run(steps[start:stop])
        logits: Floats = (outputs - self._output["quantization"][1]) * self.logit_step
        return logits

    def _run(self, steps: _Steps) -> _Steps:
        if (rows := len(steps)) not in self._interpreters:
            self._interpreters[rows] = _interpreter(self._flatbuffer, rows)
        interpreter = self._interpreters[rows]
        interpreter.set_tensor(self._input["index"], steps)
        interpreter.invoke()
        outputs: _Steps = interpreter.get_tensor(self._output["index"])
        return outputs


def _interpreter(flatbuffer: bytes, rows: int) -> Any:
    try:
        interpreter = Interpreter(model_content=flatbuffer, num_threads=1)
        detail = interpreter.get_input_details()[0]
        interpreter.resize_tensor_input(detail["index"], [rows, detail["shape"][-1]])
        with _without_greeting():
            interpreter.allocate_tensors()
    except (RuntimeError, ValueError) as error:
        raise BundleError(f"the runtime cannot load the network: {' '.join(str(error).split())}") from error
    return interpreter


@contextmanager
def _without_greeting() -> Iterator[None]:
    """Silence standard error, where the runtime announces its XNNPACK kernels: Python has no setting for that."""
    with _stderr_lock, ExitStack() as restore:
        with suppress(OSError):  # a program may have no standard error
            stderr = os.dup(2)
            restore.callback(os.close, stderr)
            restore.callback(os.dup2, stderr, 2)
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), 2)
        yield
