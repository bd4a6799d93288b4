"""An object's attributes as JSON and arrays, and back again. Nothing is pickled or left out.

They are restored into an object that has been constructed again. So what cannot be built from
data, such as a torch module, must be something that the constructor makes, or a copy of it.
"""

import copy
import dataclasses
import io
import json
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from euchre_agents.support.tensor_file import Arrays
from euchre_env.errors import EuchreError

TREE = "tree"  # the array that holds the JSON, in which each other array has its number

_PLAIN = (type(None), bool, int, float, str)
_COLLECTIONS: dict[str, Any] = {each.__name__: each for each in (list, tuple, set, frozenset)}
_DICTS: dict[str, Any] = {each.__name__: each for each in (dict, OrderedDict, Counter, defaultdict)}
_FACTORIES: dict[str, Any] = {each.__name__: each for each in (list, dict, set, int, float)}
_UNCHANGING = (torch.device, torch.dtype, PurePath, range)


class KeepsAttributes:
    """A part of an algorithm whose attributes a checkpoint keeps, but for those in `not_kept`."""

    not_kept: tuple[str, ...] = ()


class Keeper:
    """Saves and restores `owner`, which must just have been constructed.

    `given` are the objects that its constructor is given each time, by name. `records` are the
    dataclasses and named tuples that it may hold, by name.
    """

    def __init__(self, owner: Any, given: Mapping[str, Any], records: Mapping[str, Any]) -> None:
        self.owner, self.given, self.records = owner, given, records
        self.constructed: dict[str, tuple[Any, str]] | None = None
        self.constructed = _Saving(self).objects  # by path, each with its kind

    def state(self) -> Arrays:
        return _Saving(self).arrays

    def restore(self, state: Arrays) -> None:
        _Restoring(self, state)

    def twin(self, path: str, kind: str) -> str | None:
        """Where the constructor leaves an object of `kind`: at `path`, or else anywhere."""
        made = self.constructed or {}
        return next((at for at in (path, *made) if at in made and made[at][1] == kind), None)


class _Saving:
    """Walks the attributes. A node of the tree is a plain value, or a list of a tag and details."""

    def __init__(self, keeper: Keeper) -> None:
        self.keeper, self.arrays = keeper, Arrays()
        self.objects: dict[str, tuple[Any, str]] = {}
        self._seen: dict[int, tuple[str, Any]] = {}  # holding each object keeps its id unique
        self._parameters: dict[int, tuple[str, str]] = {}
        self._optimizers: list[tuple[Optimizer, str, list[Any]]] = []
        self._seen[id(keeper.owner)] = "self", keeper.owner
        tree = self._in_place(keeper.owner, "self", is_owner=True)
        for optimizer, path, node in self._optimizers:  # now that every parameter has been met
            groups = [
                [self._parameters.get(id(p)) for p in g["params"]] for g in optimizer.param_groups
            ]
            if any(None in group for group in groups):
                raise _refusal(path, "optimises a tensor that no attribute holds")
            node += [groups, self._node(optimizer.state_dict(), f"{path}:state")]
        self.arrays[TREE] = np.frombuffer(json.dumps(tree).encode(), np.uint8)

    def _node(self, value: Any, path: str) -> Any:
        if type(value) in _PLAIN:
            return value
        if name := next((key for key, each in self.keeper.given.items() if each is value), None):
            return ["given", name]
        if id(value) in self._seen:
            return ["same", self._seen[id(value)][0]]
        self._seen[id(value)] = path, value
        if isinstance(value, Tensor):
            self._parameters[id(value)] = path, ""
            self.objects[path] = value, f"{value.dtype} {value.shape}"
            return self._tensor(value, path)
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            file = io.BytesIO()
            np.save(file, value, allow_pickle=False)
            name = self._array(np.frombuffer(file.getbuffer(), np.uint8))
            return ["array", name, np.isscalar(value)]
        if self.keeper.records.get(type(value).__name__) is type(value) and _field_names(value):
            values = {name: getattr(value, name) for name in _field_names(value)}
            return ["record", type(value).__name__, self._named(values, path)]
        if type(value) in _DICTS.values():
            factory = getattr(getattr(value, "default_factory", None), "__name__", None)
            if factory in (None, *_FACTORIES):
                keys = self._items(list(value), f"{path}:keys")
                nodes = [self._node(each, f"{path}[{key!r}]") for key, each in value.items()]
                return ["dict", keys, nodes, type(value).__name__, factory]
        if type(value) in _COLLECTIONS.values():
            return [type(value).__name__, self._items(value, path)]
        if isinstance(value, deque):
            return ["deque", self._items(value, path), value.maxlen]
        return self._in_place(value, path)

    def _in_place(self, value: Any, path: str, is_owner: bool = False) -> list[Any]:
        """What must be loaded into an object that the constructor makes."""
        kind = type(value).__qualname__
        if isinstance(value, nn.Module) and not is_owner:
            shapes = {key: getattr(each, "shape", None) for key, each in value.state_dict().items()}
            kind += f" {[type(each).__name__ for each in value.modules()]} {shapes}"
        elif isinstance(value, _UNCHANGING):
            kind = repr(value)
        self.objects[path] = value, kind
        twin = path if self.keeper.constructed is None else self.keeper.twin(path, kind)
        if isinstance(value, Optimizer) and (twin == path or hasattr(torch.optim, kind)):
            self._optimizers.append((value, path, node := ["optimizer", kind]))
            return node
        if isinstance(value, nn.Module) and twin and not is_owner:
            self._parameters |= {id(p): (path, name) for name, p in value.named_parameters()}
            gradients = [(p.requires_grad, p.grad) for p in value.parameters()]
            modes = [each.training for each in value.modules()]
            parts = dict(value.state_dict()), gradients, modes
            return ["module", twin, self._node(parts, f"{path}:state")]
        if twin == path:
            if isinstance(value, _UNCHANGING):
                return ["unchanged"]
            if isinstance(value, np.random.Generator):
                return ["numpy generator", self._node(value.bit_generator.state, f"{path}:state")]
            if isinstance(value, torch.Generator):
                return ["torch generator", self._node(value.get_state(), f"{path}:state")]
            if hasattr(value, "state_dict") and hasattr(value, "load_state_dict"):
                return ["state", self._node(value.state_dict(), f"{path}.state_dict()")]
            if is_owner or isinstance(value, KeepsAttributes):
                left_out = getattr(value, "not_kept", ())
                kept = {name: each for name, each in vars(value).items() if name not in left_out}
                return ["attributes", self._named(kept, path)]
        later = " that __init__ does not make" * (isinstance(value, nn.Module) or twin != path)
        raise _refusal(path, f"is a {type(value).__name__}{later}")

    def _tensor(self, tensor: Tensor, path: str) -> list[Any]:
        dense = tensor.detach().cpu().to_dense().contiguous()
        raw = self._array(dense.reshape(-1).view(torch.uint8).numpy().copy())
        facts = str(tensor.dtype).removeprefix("torch."), tensor.shape, tensor.is_cpu
        is_learned = tensor.requires_grad and tensor.is_leaf
        gradient = self._node(tensor.grad, f"{path}.grad") if is_learned else None
        return ["tensor", raw, *facts, is_learned, gradient]

    def _named(self, values: Mapping[str, Any], path: str) -> dict[str, Any]:
        return {name: self._node(value, f"{path}.{name}") for name, value in values.items()}

    def _items(self, values: Any, path: str) -> list[Any]:
        return [self._node(value, f"{path}[{number}]") for number, value in enumerate(values)]

    def _array(self, array: Any) -> str:
        self.arrays[name := str(len(self.arrays))] = array
        return name


class _Restoring:
    """Walks the tree as `_Saving` did."""

    def __init__(self, keeper: Keeper, arrays: Arrays) -> None:
        self.keeper, self.arrays = keeper, arrays
        self._made = {path: made for path, (made, _) in (keeper.constructed or {}).items()}
        self._restored: dict[str, Any] = {}
        self._optimizers: list[tuple[Optimizer, Any, Any, str]] = []
        self._value(json.loads(arrays[TREE].tobytes()), "self")
        for optimizer, groups, state, path in self._optimizers:
            parameters = [[self._parameter(*place) for place in group] for group in groups]
            optimizer.param_groups = [{"params": group} for group in parameters]
            optimizer.load_state_dict(self._value(state, f"{path}:state"))

    def _value(self, node: Any, path: str) -> Any:
        if not isinstance(node, list):
            return node
        made: Any = self._made.get(path)
        match node:
            case ["given", name]:
                value = self.keeper.given[name]
            case ["same", other]:
                value = self._restored[other]
            case ["tensor", *details]:
                value = self._tensor(path, *details)
            case ["array", name, is_scalar]:
                array = np.load(io.BytesIO(self.arrays[name].data), allow_pickle=False)
                value = array[()] if is_scalar else array
            case ["record", name, values]:
                value = self.keeper.records[name](**self._named(values, path))
            case ["dict", keys, values, kind, factory]:
                value = defaultdict(_FACTORIES[factory]) if factory else _DICTS[kind]()
                for key, each in zip(self._items(keys, f"{path}:keys"), values, strict=True):
                    value[key] = self._value(each, f"{path}[{key!r}]")
            case ["deque", items, limit]:
                value = deque(self._items(items, path), limit)
            case ["optimizer", kind, groups, state]:
                is_made = type(made).__qualname__ == kind
                value = made if is_made else getattr(torch.optim, kind)([torch.zeros(1, 1)])
                self._optimizers.append((value, groups, state, path))
            case ["module", twin, parts]:
                value = self._module(path, twin, *self._value(parts, f"{path}:state"))
            case [tag, items] if tag in _COLLECTIONS:
                value = _COLLECTIONS[tag](self._items(items, path))
            case _:
                value = self._restored[path] = made
                self._load(made, node, path)
        self._restored[path] = value
        return value

    def _load(self, made: Any, node: list[Any], path: str) -> None:
        match node:
            case ["numpy generator", state]:
                made.bit_generator.state = self._value(state, f"{path}:state")
            case ["torch generator", state]:
                made.set_state(self._value(state, f"{path}:state"))
            case ["state", state]:
                made.load_state_dict(self._value(state, f"{path}.state_dict()"))
            case ["attributes", values]:
                for name in vars(made).keys() - {*values, *getattr(made, "not_kept", ())}:
                    delattr(made, name)
                vars(made).update(self._named(values, path))

    def _tensor(
        self, path: str, raw: str, kind: str, shape: Any, is_cpu: bool, is_learned: bool, grad: Any
    ) -> Tensor:
        tensor = torch.empty(shape, dtype=getattr(torch, kind))
        tensor.view(-1).view(torch.uint8).numpy()[:] = self.arrays[raw]
        tensor = tensor.to("cpu" if is_cpu else self.keeper.given["device"])
        if is_learned:
            made = self._made.get(path)  # other attributes may refer to it
            if isinstance(made, Tensor) and made.shape == tensor.shape and made.is_leaf:
                made.data, tensor = tensor, made
            tensor.requires_grad_().grad = self._value(grad, f"{path}.grad")
        return tensor

    def _module(self, path: str, twin: str, state: Any, gradients: Any, modes: Any) -> nn.Module:
        module: nn.Module = self._made[twin]
        if twin != path:
            module = copy.deepcopy(module)
        module.load_state_dict(state)
        for parameter, (is_learned, gradient) in zip(module.parameters(), gradients, strict=True):
            parameter.requires_grad_(is_learned)
            parameter.grad = None if gradient is None else gradient.to(parameter.device)
        for layer, mode in zip(module.modules(), modes, strict=True):
            layer.training = mode
        return module

    def _parameter(self, path: str, name: str) -> Any:
        holder = self._restored[path]
        return dict(holder.named_parameters())[name] if name else holder

    def _named(self, nodes: Mapping[str, Any], path: str) -> dict[str, Any]:
        return {name: self._value(node, f"{path}.{name}") for name, node in nodes.items()}

    def _items(self, nodes: list[Any], path: str) -> list[Any]:
        return [self._value(node, f"{path}[{number}]") for number, node in enumerate(nodes)]


def _field_names(record: Any) -> list[str]:
    if dataclasses.is_dataclass(record):
        fields = dataclasses.fields(record)
        return [each.name for each in fields] if all(each.init for each in fields) else []
    return list(getattr(record, "_fields", ()))


def _refusal(path: str, problem: str) -> EuchreError:
    return EuchreError(
        f"{path} {problem}, so a checkpoint cannot keep it. If __init__ makes it and it never "
        "changes, name it in the class's not_kept. Otherwise give the class state_dict and "
        "load_state_dict."
    )
