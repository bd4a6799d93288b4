"""A faster way for numba to compile kernels, each kept under a hash of all that went into it.

Left to itself, numba optimises every function, makes its machine code and wraps it for Python,
and then does the same to the copy that each caller takes in. Here a kernel's *body* stops at
LLVM's intermediate form. Only a call from Python makes an *entry*: the bodies that it needs,
optimised together, as machine code in a wrapper.

This relies on private parts of numba, so `engine/jit.py` lists the versions that may use it.
"""

import logging
import pickle
import secrets
from functools import cached_property
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import compiler, sigutils
from numba.core.codegen import JITCodeLibrary, RuntimeLinker
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from euchre_env import kernel_cache
from euchre_env.kernel_fingerprint import fingerprint

_FOLDER = kernel_cache.folder_for([Path(__file__), Path(kernel_cache.__file__)])
_BODY_FIELDS = ("fndesc", "signature", "environment", "objectmode", "lifted")

_log = logging.getLogger("euchre_env.engine.jit")


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it: an entry for each list of argument types."""

    @cached_property
    def _bodies(self) -> "_Bodies":
        return _Bodies(self.py_func, targetoptions=self.targetoptions, pipeline_class=_BodyCompiler)

    @property
    def _numba_type_(self) -> Any:
        """What other kernels see in place of this one."""
        return types.Dispatcher(self._bodies)

    def _compilation_chain_init_hook(self) -> None:
        """numba would search every installed package for extensions, even to load an entry."""

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, signature: Any) -> Any:
        arguments = tuple(sigutils.normalize_signature(signature)[0])
        if arguments not in self.overloads:
            path = _path(self, "entry", arguments)
            if path and (stored := kernel_cache.read(path)):
                rtsys.initialize(self.targetctx)
                *fields, constants = pickle.loads(stored)
                entry = compiler.CompileResult._rebuild(self.targetctx, *fields)
                # A caller that was loaded first brings the environment without what the wrapper
                # added to it, such as the dtype of an array to return.
                known = entry.environment.consts
                known += constants[len(known) :]
                self._cache_hits[arguments] += 1
            else:
                _log.info("Compiling %s", self.__name__)
                entry = _entry(self._bodies.body(arguments))
                if path and not entry.library.has_dynamic_globals:  # addresses hold only here
                    parts = entry.referenced_envs, list(entry.environment.consts)
                    kernel_cache.write(path, dumps((*entry._reduce()[:-1], *parts)))
            self.add_overload(entry)
        return self.overloads[arguments].entry_point


class _Bodies(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels call it: a body for each list of argument types."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Otherwise it is compiled again for each constant and each narrow field passed to it.
        return super().get_call_template(tuple(map(_widened, arguments)), keywords)

    def compile(self, signature: Any) -> Any:
        return self.body(tuple(sigutils.normalize_signature(signature)[0])).entry_point

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def body(self, arguments: tuple[Any, ...]) -> Any:
        if arguments not in self.overloads:
            path = _path(self, "body", arguments)
            if path and (stored := kernel_cache.read(path)):
                bitcode, fields = pickle.loads(stored)
                library = _BodyLibrary.from_bitcode(self.targetctx.codegen(), bitcode)
            else:
                with self._compiling_counter:  # tells numba of a kernel that calls itself
                    made = self._compiler.compile(arguments, None)
                made.fndesc.typemap = made.fndesc.calltypes = None  # large, and no longer needed
                fields = {name: getattr(made, name) for name in _BODY_FIELDS}
                fields["referenced_envs"], library = _environments(made), made.library
                if path and not library.has_dynamic_globals:
                    kernel_cache.write(path, dumps((library.serialize_using_bitcode()[-1], fields)))
            # numba finds a callee by its entry point, for which any unique object will do.
            body = compiler.compile_result(
                **fields, library=library, target_context=self.targetctx, entry_point=object()
            )
            self.targetctx.insert_user_function(body.entry_point, body.fndesc, [library])
            self.overloads[arguments] = body
        return self.overloads[arguments]


def _path(kernel: Any, part: str, arguments: tuple[Any, ...]) -> Path | None:
    """Where that part of `kernel` is kept for these argument types; None if it cannot be."""
    if _FOLDER is None or (code := fingerprint(kernel)) is None:
        return None
    key = kernel_cache.key_of(code, arguments, kernel.targetctx.codegen().magic_tuple())
    module = str(kernel.__module__).rpartition(".")[-1]
    return _FOLDER / f"{module[:40]}.{kernel.__name__[:60]}-{part}-{key}.nbc"


def _widened(kind: Any) -> Any:
    is_signed = isinstance(kind, types.Integer) and kind.signed
    return types.int64 if is_signed else types.unliteral(kind)


class _BodyCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        flags = self.state.flags
        flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_compile = True
        self.state.library = _BodyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)

    def _compile_bytecode(self) -> Any:
        # The number goes into the code's name. numba counts from 1 in each process, so two stored
        # versions of a kernel, as from a notebook, could pass for each other.
        self.state.func_id.unique_id = secrets.randbits(63)
        return super()._compile_bytecode()


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Only what it takes to drop needless reference counting. The entry does the rest."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(module, self._codegen._pass_builder())


class _BodyLibrary(_Library):
    """Code that is linked into its callers, and never optimised as a whole or run by itself."""

    @classmethod
    def from_bitcode(cls, codegen: Any, bitcode: bytes) -> "_BodyLibrary":
        library = cls(codegen, "stored")
        library._final_module = llvm.parse_bitcode(bitcode)
        library._finalize_final_module()
        return library

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _EntryLibrary(_Library):
    def _optimize_final_module(self) -> None:
        # Private copies: a shared name would mean whichever entry's copy was loaded first.
        # But numba looks up by name those kernels that call each other in a circle.
        by_name = {
            variable.name.removeprefix(RuntimeLinker.PREFIX)
            for variable in self._final_module.global_variables
        }
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = "weak_odr" if function.name in by_name else "internal"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def _entry(body: Any) -> Any:
    context, description = body.target_context, body.fndesc
    context.refresh()
    library = _EntryLibrary(context.codegen(), description.qualname)
    library.enable_object_caching()
    library.add_linking_library(body.library)
    library.add_linking_library(rtsys.library)
    with context.push_code_library(library):
        context.subtarget(enable_nrt=True).create_cpython_wrapper(
            library, description, body.environment, call_helper=None, release_gil=True
        )
    function = context.get_executable(library, description, body.environment)
    for environment in body.referenced_envs:
        library.codegen.set_env(environment.env_name, environment)
    return body._replace(library=library, entry_point=function)


def _environments(body: Any) -> list[Any]:
    """What the body and its callees need to make Python objects, as when they print.

    numba's array functions make none, and loading theirs would import scipy.
    """
    body.library._ensure_finalized()  # links the callees
    found = body._find_referenced_environments()
    return [each for each in found if not each.globals["__name__"].startswith("numba.np.")]
