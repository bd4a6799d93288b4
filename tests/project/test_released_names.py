"""Every name that a release offered is still there, and still takes its arguments."""

import dataclasses
import inspect
import operator
import re
from importlib import import_module

import euchre_agents
import euchre_env

LINE = re.compile(r"([\w.]+):([\w.]+)(?:\((.*)\))?")


def fault(module, name, arguments):
    owner, _, last = name.rpartition(".")
    try:
        thing = operator.attrgetter(name)(import_module(module))
    except (ImportError, AttributeError) as error:
        parent = getattr(import_module(module), owner, None) if owner else None
        fields = dataclasses.fields(parent) if dataclasses.is_dataclass(parent) else ()
        return None if last in [field.name for field in fields] else repr(error)
    if arguments is None:
        return None
    released = [word.strip() for word in arguments.split(",") if word.strip()]
    names = [word.rstrip("=") for word in released]
    signature = inspect.signature(getattr(thing, "py_func", thing))
    now = [
        p for p in signature.parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    if [parameter.name for parameter in now[: len(names)]] != names:
        return f"takes {signature}"
    required = [parameter.name for parameter in now if parameter.default is parameter.empty]
    return None if set(required) <= set(released) else f"now requires {required}"


def test_every_released_name_still_takes_its_arguments(shared):
    lines = (shared / "released-names.txt").read_text().splitlines()

    faults = {line: fault(*LINE.fullmatch(line).groups()) for line in lines}

    assert len(faults) > 250
    assert {line: why for line, why in faults.items() if why} == {}


def test_the_check_notices_each_kind_of_break():
    assert fault("euchre_agents", "load_bot", "name, seed=") is None
    assert "AttributeError" in fault("euchre_agents", "load_robot", None)
    assert "takes" in fault("euchre_agents", "load_bot", "seed=, name")
    assert "requires" in fault("euchre_agents", "load_bot", "name=")


def test_the_api_page_lists_every_name_in_the_package_roots(root):
    page = (root / "docs" / "api.md").read_text(encoding="utf-8")

    for package in (euchre_env, euchre_agents):
        assert [name for name in package.__all__ if not re.search(rf"`{name}\b", page)] == []
        assert all(hasattr(package, name) and name in dir(package) for name in package.__all__)
