"""LLVM modules that are parsed, linked and optimised only once a whole program is known."""

from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary


class Fragment(JITCodeLibrary):
    """One function's intermediate form. numba would link a copy of all its callees into it."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.texts: list[str] = []
        self.callees: list[Any] = []

    def add_ir_module(self, module: ir.Module) -> None:
        self.texts.append(cgutils.normalize_ir_text(str(module)))

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)

    def finalize(self) -> None:
        libraries = [self]
        for library in libraries:  # which grows by their callees
            if not isinstance(library, Fragment):
                super().add_linking_library(library)
                continue
            for text in library.texts:
                self._final_module.link_in(llvm.parse_assembly(text))
            libraries += [each for each in dict.fromkeys(library.callees) if each not in libraries]
        self._final_module.verify()  # or a fault would crash the optimiser
        super().finalize()

    def _optimize_final_module(self) -> None:
        """That is left to the caller."""

    def _finalize_final_module(self) -> None:
        """It is not loaded into this process."""
        self._finalized = True


class Program(Fragment):
    """Only the function that has the program's own name can be called from outside."""

    def __init__(self, codegen: Any, name: str, allocates: bool) -> None:
        super().__init__(codegen, name)
        self._allocates = allocates

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            exported = function.linkage == llvm.Linkage.external and not function.is_declaration
            if exported and function.name != self.name:
                function.linkage = "linkonce_odr"  # so that it is dropped once it is inlined
        if self._allocates:  # numba optimises twice, and prunes the counts of references between
            JITCodeLibrary._optimize_final_module(self)
        else:  # level 3 takes half as long again, and its vector code is no faster
            passes, builder = self._codegen._module_pass_manager(opt=2)
            passes.run(self._final_module, builder)

    def emit(self) -> tuple[bytes, bool]:
        """The machine code, and whether another process could use it."""
        self.finalize()
        self._finalize_dynamic_globals()
        return self._codegen._tm.emit_object(self._final_module), not self.has_dynamic_globals
