"""Choosing a network's int8 scales so that every runtime and processor gives the very same outputs.

A unit's output is its integer sum divided by some N, and rounded. TFLite's kernels do that in three ways: in float32
with ties to even, in fixed point, and in fixed point with two roundings, which acts as if the sum were larger by
N / (the next power of two). For most N they disagree on one sum in a thousand, and a deep network spreads that.

They cannot disagree if N is a hair below an even number. Each boundary between two outputs then lies just below a whole
sum, so there are no ties, and the sum before it is too far off for the second rounding to carry it over. That holds for
positive sums, so the last layer is lifted above zero and lowered again after it has been rounded.
"""

from copy import copy
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import Builder

from handlens.arrays import Floats

_WEIGHTED = (schema.BuiltinOperator.FULLY_CONNECTED, schema.BuiltinOperator.CONV_2D)
_ABSENT = -1
_LOWEST_STEP, _LAST_BOUNDARY_STEPS = -128, 255.5
# With any less, a float32 product could round back onto the tie.
_HAIR = 2.0**-24


def with_agreed_rounding(flatbuffer: bytes) -> bytes:
    """Rescale a network so that all of the runtime's kernels round alike.

    Most weights keep their values, under a scale that moves by about a thousandth.
    """
    model = schema.ModelT.InitFromPackedBuf(flatbuffer, 0)
    (graph,) = model.subgraphs
    layers = [layer for layer in graph.operators if model.operatorCodes[layer.opcodeIndex].builtinCode in _WEIGHTED]
    # The converter leaves out a bias of zeros, which only a layer that has learned nothing has.
    for layer in (layer for layer in layers if _ABSENT not in layer.inputs):
        source, weights, bias, output = (graph.tensors[index] for index in (*layer.inputs, *layer.outputs))
        (input_scale,), (output_scale,) = source.quantization.scale, output.quantization.scale
        scales = _agreed_scales(input_scale, weights.quantization.scale, output_scale)
        lift = (int(output.quantization.zeroPoint[0]) - _LOWEST_STEP) * float(output_scale)
        _rescale(model, weights, scales, np.int8)
        _rescale(model, bias, input_scale * scales, np.int32, lift)
        if lift:
            _lower_after(model, layer)
    builder = Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def _agreed_scales(input_scale: np.float32, weight_scales: Floats, output_scale: np.float32) -> Floats:
    """For each unit, the nearest float32 scale on which the kernels agree, or else a coarser one."""
    unit = float(output_scale) / float(input_scale)
    divisors = np.maximum(2 * np.rint(unit / weight_scales.astype(float) / 2), 2)
    while True:
        scales: Floats = (unit / divisors).astype(np.float32)
        while True:
            in_float32, in_fixed_point = input_scale * scales / output_scale * divisors, scales * divisors / unit
            if not (tied := np.minimum(in_float32, in_fixed_point) <= 1 + _HAIR).any():
                break
            scales[tied] = np.nextafter(scales[tied], np.float32(np.inf))
        drift = _LAST_BOUNDARY_STEPS * divisors * (in_fixed_point - 1)
        carried = (drift + divisors / 2 ** np.ceil(np.log2(divisors)) >= 0.99) & (divisors > 2)
        if not carried.any():
            return scales
        divisors[carried] = 2 * np.floor(0.499 * divisors[carried])


def _rescale(model: Any, tensor: Any, scales: Floats, kind: type[np.int8 | np.int32], lift: float = 0) -> None:
    buffer, largest = model.buffers[tensor.buffer], np.iinfo(kind).max
    values = buffer.data.view(kind).reshape(len(scales), -1) * tensor.quantization.scale.astype(float)[:, None] + lift
    buffer.data = np.rint(values / scales[:, None]).clip(-largest, largest).astype(kind).ravel().view(np.uint8)
    tensor.quantization.scale = scales


def _lower_after(model: Any, layer: Any) -> None:
    """Give the layer an output that starts at zero, and add the lowest value of its former one to that."""
    (graph,) = model.subgraphs
    output = graph.tensors[layer.outputs[0]]
    lifted, lowest = copy(output), copy(output)
    lifted.name, lifted.quantization = b"lifted", copy(output.quantization)
    lifted.quantization.zeroPoint = [_LOWEST_STEP]
    lowest.name, lowest.shape, lowest.shapeSignature, lowest.buffer = b"lowest", [1], None, len(model.buffers)
    model.buffers.append(schema.BufferT(data=np.array([_LOWEST_STEP], np.int8).view(np.uint8)))
    add = schema.OperatorT(
        opcodeIndex=len(model.operatorCodes),
        inputs=[len(graph.tensors), len(graph.tensors) + 1],
        outputs=layer.outputs,
        builtinOptionsType=schema.BuiltinOptions.AddOptions,
        builtinOptions=schema.AddOptionsT(),
    )
    model.operatorCodes.append(schema.OperatorCodeT(builtinCode=schema.BuiltinOperator.ADD, version=2))
    graph.tensors += [lifted, lowest]
    layer.outputs = add.inputs[:1]
    graph.operators.insert(graph.operators.index(layer) + 1, add)
