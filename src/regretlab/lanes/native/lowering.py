"""A short way through numba's compiler for our own vector code.

That code has no closures, generators, exceptions or references to count, so it needs few passes.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

from numba import types
from numba.core import analysis, bytecode, compiler, ir, ir_utils, ssa, typing
from numba.core.errors import NumbaWarning, WarningsFixer
from numba.core.funcdesc import PythonFunctionDescriptor
from numba.core.interpreter import Interpreter
from numba.core.lowering import Lower
from numba.core.registry import cpu_target
from numba.core.rewrites import rewrite_registry
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import PreLowerStripPhis
from numba.core.typeinfer import TypeInferer

from regretlab.lanes.native.blocks import BlockType
from regretlab.lanes.native.forwarding import forwards
from regretlab.lanes.native.linking import Fragment
from regretlab.lanes.native.vectors import BEING_COMPILED

Kinds = tuple[types.Type, ...]


@contextmanager
def compiling(function: Any, flags: compiler.Flags) -> Iterator[None]:
    BEING_COMPILED.append(function)
    try:
        with ConfigStack().enter(flags):
            yield
    finally:
        BEING_COMPILED.pop()


class VectorFunction:
    """Like numba's own result, but lowered only on demand: inference also tries passing types."""

    def __init__(self, function: Any, kinds: Kinds, flags: compiler.Flags) -> None:
        self._function, self._flags = function, flags
        self._context = compiler._make_subtarget(cpu_target.target_context, flags)
        with compiling(function, flags):
            code = _in_ssa_form(function, kinds)
            inferred = _inferred(code, kinds)
        self._code = PreLowerStripPhis()._strip_phi_nodes(code)
        self.signature = typing.signature(inferred[1], *kinds)
        self.fndesc = PythonFunctionDescriptor.from_specialized_function(
            self._code, *inferred, self._context.mangler, inline=True, noalias=False, abi_tags=()
        )

    @cached_property
    def library(self) -> Fragment:
        library = Fragment(self._context.codegen(), self.fndesc.qualname)
        with compiling(self._function, self._flags), self._context.push_code_library(library):
            _Lower(self._context, library, self.fndesc, self._code).lower()
        return library


def _in_ssa_form(function: Any, kinds: Kinds) -> ir.FunctionIR:
    identity = bytecode.FunctionIdentity.from_function(function)
    code = Interpreter(identity).interpret(bytecode.ByteCode(identity))
    analysis.rewrite_semantic_constants(code, kinds)
    _fill_in_arms(code, kinds)
    analysis.dead_branch_prune(code, kinds)
    state = compiler.StateDict(func_ir=code, typemap=None, calltypes=None)
    rewrite_registry.apply("before-inference", state)
    code = ssa.reconstruct_ssa(code)
    code._definitions = ir_utils.build_definitions(code.blocks)
    return code


def _fill_in_arms(code: ir.FunctionIR, kinds: Kinds) -> None:
    """Where their count is compiled in. Code for many arms is then dropped before it is typed."""
    counts = dict(zip(code.arg_names, map(_few_arms, kinds), strict=True))
    for each in (each for block in code.blocks.values() for each in block.find_insts(ir.Assign)):
        value = each.value
        reads = isinstance(value, ir.Expr) and value.op == "getattr" and value.attr == "arms"
        if reads and (count := counts.get(value.value.name)):
            each.value = ir.Const(count, each.loc, use_literal_type=False)
    code._definitions = ir_utils.build_definitions(code.blocks)


def _few_arms(kind: Any) -> int | None:
    if isinstance(kind, types.NamedTuple) and forwards(kind, "arms"):
        return _few_arms(kind.types[-1])
    return kind.layout.few_arms if isinstance(kind, BlockType) else None


def _inferred(code: ir.FunctionIR, kinds: Kinds) -> Any:
    """The types of its variables, of its result and of its calls."""
    context = cpu_target.typing_context
    inferer = _Inferer(context, code, WarningsFixer(NumbaWarning))
    with context.callstack.register(cpu_target.target_context.target, inferer, code.func_id, kinds):
        for index, (name, kind) in enumerate(zip(code.arg_names, kinds, strict=True)):
            inferer.seed_argument(name, index, kind)
        inferer.build_constraint()
        inferer.propagate()
        return inferer.unify()


class _Inferer(TypeInferer):
    def resolve_call(self, function: Any, args: Any, keywords: Any) -> Any:
        return signature_of_call(function, tuple(args), tuple(keywords.items()))


@cache
def signature_of_call(function: Any, args: Kinds, keywords: Any) -> Any:
    """numba would try every meaning of an operator again at each use, and in each round."""
    return cpu_target.typing_context.resolve_function_type(function, args, dict(keywords))


class _Lower(Lower):
    def init(self) -> None:
        super().init()
        # A variable that is assigned once, in the first block, needs no place on the stack.
        counts = Counter(name for block in self.blocks.values() for name in _assigned(block))
        first = _assigned(self.blocks[self.firstblk])
        self._singly_assigned_vars |= {name for name in first if counts[name] == 1}

        loops = analysis.compute_cfg_from_blocks(self.func_ir.blocks).loops().values()
        self._latches = [
            block
            for loop in loops
            for block in map(self.blocks.get, loop.body)
            if loop.header in block.terminator.get_targets()
        ]

    def post_block(self, block: ir.Block) -> None:
        """Unrolling loops of unknown length doubles LLVM's work, and gains nothing on vectors."""
        if any(block is each for each in self._latches):
            self.builder.block.terminator.set_metadata("llvm.loop", self._loop_hints)

    @cached_property
    def _loop_hints(self) -> Any:
        hint = self.module.add_metadata(["llvm.loop.unroll.runtime.disable"])
        hints = self.module.add_metadata([hint])
        hints.operands = hints, hint  # LLVM requires the list to begin with itself
        return hints


def _assigned(block: ir.Block) -> list[str]:
    return [each.target.name for each in block.find_insts(ir.Assign)]
