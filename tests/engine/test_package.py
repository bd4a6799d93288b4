"""The names of `euchre_env`, and the kernels and exceptions of both packages."""

import copy
import inspect
import pickle
import pkgutil
import re
from importlib import import_module

from numba.core.dispatcher import Dispatcher

import euchre_agents
import euchre_env
from euchre_env.kernel_fingerprint import fingerprint


def test_dir_lists_the_names_that_type_checkers_see_and_all_of_them_load():
    typed = re.findall(r"import (\w+) as \1", inspect.getsource(euchre_env))

    assert set(typed) == set(euchre_env.__all__) < set(dir(euchre_env))
    assert all(hasattr(euchre_env, name) for name in dir(euchre_env))


def defined(kind):
    """Everything of that type that a module of ours defines."""
    for package in (euchre_env, euchre_agents):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not found.name.endswith("__main__"):
                for value in list(vars(import_module(found.name)).values()):
                    if isinstance(value, kind) and value.__module__ == found.name:
                        yield value


def test_every_kernel_can_be_cached():
    kernels = list(defined(Dispatcher))

    assert len(kernels) > 200
    assert [kernel for kernel in kernels if fingerprint(kernel) is None] == []


def example(kind):
    """An instance, with the name of each argument as its value, or a view where one is wanted."""
    if not inspect.isfunction(kind.__init__):
        return kind("a message")
    parameters = list(inspect.signature(kind.__init__).parameters.values())[1:]
    view = euchre_env.Game(seed=0).view(0)
    needed = [each.name for each in parameters if each.default is each.empty]
    return kind(**{name: view if name == "view" else name for name in needed})


def survives(error):
    try:
        twins = pickle.loads(pickle.dumps(error)), copy.copy(error)
    except TypeError:
        return False
    return all((type(t), str(t), vars(t)) == (type(error), str(error), vars(error)) for t in twins)


def test_every_exception_survives_pickling():
    kinds = [kind for kind in defined(type) if issubclass(kind, BaseException)]

    assert euchre_env.RecordError in kinds and len(kinds) > 15
    assert [kind for kind in kinds if not survives(example(kind))] == []
