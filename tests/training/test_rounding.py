"""The runtime's kernels round in different ways, and must still give one output."""

import subprocess
import sys

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

import handlens
from handlens.simulation.band_table import materials, synthesise
from handlens_training.networks.rounding import with_agreed_rounding


def inputs_for(name):
    preprocessing, rng = handlens.load_model(name).bundle.preprocessing, np.random.default_rng(0)
    pure = np.array([synthesise(material, preprocessing.grid_nm) for material in materials()])
    rocks = np.vstack([share * pure + (1 - share) * rng.permutation(pure) for share in (1, 0.9, 0.7, 0.5)])
    return preprocessing.plan(preprocessing.grid_nm).inputs(rocks * rng.normal(1, 0.002, rocks.shape))


def outputs_by_kernel(flatbuffer, inputs):
    outputs = []
    for kernels in ("AUTO", "BUILTIN_WITHOUT_DEFAULT_DELEGATES", "BUILTIN_REF"):
        interpreter = Interpreter(model_content=flatbuffer, experimental_op_resolver_type=OpResolverType[kernels])
        (entry,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
        interpreter.resize_tensor_input(entry["index"], inputs.shape)
        interpreter.allocate_tensors()
        scale, zero = entry["quantization"]
        interpreter.set_tensor(entry["index"], np.rint(inputs / scale + zero).clip(-128, 127).astype(np.int8))
        interpreter.invoke()
        outputs.append(interpreter.get_tensor(result["index"]).astype(int))
    return np.array(outputs)


def with_random_scales(flatbuffer, rng):
    """As the converter leaves a network: any scales, and a last layer whose sums can be negative."""
    model = schema.ModelT.InitFromPackedBuf(flatbuffer, 0)
    (graph,) = model.subgraphs
    *layers, lowering = graph.operators
    graph.operators, layers[-1].outputs = layers, lowering.outputs
    for layer in layers:
        source, weights, bias = (graph.tensors[index].quantization for index in layer.inputs)
        weights.scale = (weights.scale * rng.uniform(0.8, 1.2, len(weights.scale))).astype(np.float32)
        bias.scale = source.scale[0] * weights.scale
    model.buffers[graph.tensors[layers[-1].inputs[2]].buffer].data = np.zeros(4 * len(bias.scale), np.uint8)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


@pytest.mark.parametrize("name", ["field", "paper"])
def test_every_kernel_gives_a_shipped_model_the_same_outputs(name):
    outputs = outputs_by_kernel(handlens.load_model(name).bundle.network, inputs_for(name))
    assert outputs.std() > 5
    assert (outputs == outputs[0]).all()


@pytest.mark.parametrize("seed", range(3))
def test_agreed_rounding_ends_the_differences_and_keeps_the_network(seed):
    flatbuffer = with_random_scales(handlens.load_model().bundle.network, np.random.default_rng(seed))
    before, after = (
        outputs_by_kernel(each, inputs_for("field")) for each in (flatbuffer, with_agreed_rounding(flatbuffer))
    )
    assert (before != before[0]).any()
    assert (after == after[0]).all()
    assert np.abs(after - before).mean() < 0.4
    assert np.abs(after - before).max() <= 4


@pytest.mark.parametrize("rows", [0, 2, 32, 70])
def test_a_batch_gives_each_row_what_it_gets_alone(rows):
    network, inputs = handlens.load_model().network, inputs_for("field")[:rows]
    assert network.logits(inputs).tolist() == [network.logits(row[None])[0].tolist() for row in inputs]


def test_the_runtime_prints_nothing_and_leaves_standard_error_working():
    program = "import sys, handlens; handlens.load_model(); sys.exit('still here')"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr == "still here\n"


def test_a_program_without_standard_streams_can_load_a_model():
    program = "import os, handlens; os.closerange(0, 3); handlens.load_model()"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
