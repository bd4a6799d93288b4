"""A module on the observation as one ONNX file, which needs nothing else of ours to play."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr

import numpy as np
import onnx
import onnxruntime
import torch
from onnx.helper import make_graph, make_node, make_tensor_value_info, set_model_props
from torch import Tensor, nn

from euchre_agents.network.trainable.user_module import FORMAT_3, ModuleNetwork, sample_views
from euchre_agents.support.user_code import UserCodeError
from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_ACTIONS, NUM_CARDS, NUM_SUITS
from euchre_env.engine.observation import OBSERVATION_LAYOUT, OBSERVATION_SIZE, observe_views
from euchre_env.engine.suits import RENAMED_ACTIONS
from euchre_env.engine.table import Floats, Ints, Tables
from euchre_env.rules import Rules

FORMAT_VERSION = 1

_OPSET = 18  # the oldest that torch writes, so that older runtimes can read it
_INPUTS, _OUTPUT = ("observations", "action_masks"), "probabilities"
_CARD_FIELDS = ("hand", "played_by", "trick_number", "current_trick", "upcard", "discard")
_SUIT_FIELDS = ("voids", "trump", "led_suit")
_TOLERANCE = 1e-3  # of a probability, at a temperature of 1


class _OnePosition(nn.Module):
    """All that a policy does with one observation and its mask, both in absolute suits."""

    def __init__(self, network: ModuleNetwork, temperature: float) -> None:
        super().__init__()
        self.module, self.temperature = network.module, temperature or 1.0
        self.ties_loners = (FORMAT_3 | network.design)["tie_loners"]
        self.is_relative = network.design["suits"] == "relative"
        self.columns, self.actions = torch.tensor(_renamed_columns()), torch.tensor(RENAMED_ACTIONS)

    def forward(self, observation: Tensor, mask: Tensor) -> Tensor:
        if self.is_relative:  # the main suit is trump, or else the upcard's
            upcard = observation[OBSERVATION_LAYOUT["upcard"]].view(NUM_SUITS, -1).sum(1)
            main = (2 * observation[OBSERVATION_LAYOUT["trump"]] + upcard).argmax(0, keepdim=True)
            observation = observation[self.columns[main][0]]
        answer = self.module(observation[None])
        logits: Tensor = (answer[0] if isinstance(answer, tuple) else answer)[0].float()
        if self.ties_loners:
            logits = torch.cat([logits[:CALL_ALONE], logits[CALL_ALONE:] + logits[CALL:CALL_ALONE]])
        if self.is_relative:
            logits = logits[self.actions[main][0]]
        is_legal = mask.float() > 0
        return (logits / self.temperature).where(is_legal, -1e30).softmax(0) * is_legal


def onnx_file(network: ModuleNetwork, temperature: float, about: dict[str, str]) -> bytes:
    """The file's content. `about` becomes its metadata.

    The module is traced on one position, and the graph repeats that for each row. Traced on a
    batch, many ordinary modules, such as any that calls `len`, would fix the batch's size.
    """
    example = tuple(torch.from_numpy(each[0]) for each in observe_views(sample_views()))
    with _exporting(network):
        position = _OnePosition(network, temperature).eval()
        program = torch.onnx.export(position, example, opset_version=_OPSET, verbose=False)
    assert program
    model = program.model_proto
    body = model.graph
    for part in (body, *body.node, *body.initializer, *body.value_info, *body.input, *body.output):
        part.ClearField("metadata_props")  # stack traces, which show the paths of this machine

    def rows(name: str, kind: int, size: int) -> onnx.ValueInfoProto:
        return make_tensor_value_info(name, kind, ["n", size])

    floats, bytes_ = onnx.TensorProto.FLOAT, onnx.TensorProto.INT8
    loop = make_node("Scan", _INPUTS, [_OUTPUT], body=body, num_scan_inputs=len(_INPUTS))
    inputs = rows(_INPUTS[0], floats, OBSERVATION_SIZE), rows(_INPUTS[1], bytes_, NUM_ACTIONS)
    model.graph.CopyFrom(make_graph([loop], "policy", inputs, [rows(_OUTPUT, floats, NUM_ACTIONS)]))
    set_model_props(model, about | {"format_version": str(FORMAT_VERSION)})
    return bytes(model.SerializeToString())


def views_to_check(own: Rules) -> Tables:
    """From random play at many scores, under the policy's own rules and the two fullest sets."""
    rule_sets = own, Rules.preset("tournament"), Rules(hands=4, going_alone=True)
    views = [sample_views(rules, tables=4, moves=150) for rules in rule_sets]
    return np.concatenate(views, dtype=views[0].dtype)


def check_file(
    content: bytes, network: ModuleNetwork, temperature: float, views: Tables, wanted: Floats
) -> float:
    """The file's largest error at `views`. It is refused if that is more than rounding."""
    with _exporting(network):
        session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
        (found,) = session.run(None, dict(zip(_INPUTS, observe_views(views), strict=True)))
    error = float(np.abs(found - wanted).max())
    if not error <= _TOLERANCE / min(temperature or 1, 1):
        raise UserCodeError(
            f"{network.who} plays differently in onnxruntime: a probability is off by {error:.2g}. "
            "Its forward must use torch's operations alone, in 32 bits. No file was written."
        )
    return error


@contextmanager
def _exporting(network: ModuleNetwork) -> Iterator[None]:
    """Keeps the libraries' warnings quiet, and names the first cause of a failure."""
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            yield
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        reason = str(cause).strip().partition("\n")[0]
        raise UserCodeError(
            f"{network.who} cannot be written as ONNX. {type(cause).__name__}: {reason:.300}"
        ) from error
    finally:
        logging.disable(logging.NOTSET)


def _renamed_columns() -> Ints:
    """For each main suit, the column of the absolute observation that each relative one reads."""
    columns = np.tile(np.arange(OBSERVATION_SIZE), (NUM_SUITS, 1))
    suits = RENAMED_ACTIONS[:, CALL:CALL_ALONE] - CALL
    for names, renamed in ((_CARD_FIELDS, RENAMED_ACTIONS[:, :NUM_CARDS]), (_SUIT_FIELDS, suits)):
        for field in map(OBSERVATION_LAYOUT.__getitem__, names):
            for start in range(field.start, field.stop, renamed.shape[1]):
                columns[:, start : start + renamed.shape[1]] = start + renamed
    return columns
