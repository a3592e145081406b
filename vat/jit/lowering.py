"""How Numba sees a kernel's arrays: a pointer and a length, with no reference count and no negative indexes.

Bounds are checked when NUMBA_BOUNDSCHECK is set.
"""

import operator
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from vatmine.vat.jit import ops
from vatmine.vat.jit.machine import BOUNDS_CHECKED

WORD = ir.IntType(64)
Lowering = Callable[[Any, Any, Any, Any], Any]


class Span(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        self.value = types.int64 if isinstance(element, types.Integer) else element
        self.width = element.bitwidth // 8
        super().__init__(f"span({element})")


class SpanModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, span: Span) -> None:
        super().__init__(manager, span, [("data", types.CPointer(span.element)), ("size", types.int64)])


register_model(Span)(SpanModel)


def span_at(address: int, size: int, like: type) -> Any:
    """The array at an address that Python passed in; `like` is a NumPy scalar type."""


def _define(function: Any, *kinds: Any, typed: Callable[..., Any]) -> Callable[[Lowering], Lowering]:
    """Give `function` a meaning for arguments of these kinds. `typed` gives the result's type and the arguments'."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, _keywords: Any) -> Any:
            if len(args) == len(kinds) and all(map(isinstance, args, kinds)):
                result, *wanted = typed(*args)
                return result(*wanted)
            return None

    def register(lowering: Lowering) -> Lowering:
        infer_global(function)(Template)
        lower_builtin(function, *kinds)(lowering)
        return lowering

    return register


def _check(context: Any, builder: Any, start: Any, count: Any, span: Any) -> None:
    if BOUNDS_CHECKED:
        size = builder.extract_value(span, 1)
        late = builder.icmp_unsigned(">", start, size)
        with cgutils.if_unlikely(
            builder, builder.or_(late, builder.icmp_unsigned(">", count, builder.sub(size, start)))
        ):
            context.call_conv.return_user_exc(builder, IndexError)


def _pointer(context: Any, builder: Any, span: Any, index: Any, count: Any) -> Any:
    _check(context, builder, index, count, span)
    return builder.gep(builder.extract_value(span, 0), [index], inbounds=True)


def _span(context: Any, builder: Any, kind: Span, data: Any, size: Any) -> Any:
    span = cgutils.create_struct_proxy(kind)(context, builder)
    span.data, span.size = builder.bitcast(data, span.data.type), size
    return span._getvalue()


INT = types.int64


@_define(span_at, types.Integer, types.Integer, types.NumberClass, typed=lambda a, n, k: (Span(k.dtype), INT, INT, k))
def _span_at(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _span(context, builder, signature.return_type, builder.inttoptr(args[0], cgutils.voidptr_t), args[1])


@_define(len, Span, typed=lambda span: (INT, span))
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@_define(operator.getitem, Span, types.Integer, typed=lambda span, index: (span.value, span, INT))
def _read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value = builder.load(_pointer(context, builder, args[0], args[1], WORD(1)), align=1)
    return context.cast(builder, value, signature.args[0].element, signature.return_type)


@_define(
    operator.setitem, Span, types.Integer, types.Type, typed=lambda span, *_: (types.none, span, INT, span.element)
)
def _write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _pointer(context, builder, args[0], args[1], WORD(1)), align=1)
    return context.get_dummy_value()


@_define(operator.getitem, Span, types.SliceType, typed=lambda span, cut: (span, span, cut))
def _slice(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cut = context.make_helper(builder, signature.args[1], args[1])
    size = builder.extract_value(args[0], 1)
    count = builder.sub(builder.select(builder.icmp_signed("<", cut.stop, size), cut.stop, size), cut.start)
    return _span(context, builder, signature.return_type, _pointer(context, builder, args[0], cut.start, count), count)


def _view(function: Any, element: Any) -> None:
    @_define(function, Span, typed=lambda span: (Span(element), span))
    def lowering(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = builder.mul(builder.extract_value(args[0], 1), WORD(signature.args[0].width))
        size = builder.udiv(size, WORD(signature.return_type.width))
        return _span(context, builder, signature.return_type, builder.extract_value(args[0], 0), size)


def _bitwise(function: Any, arity: int, emit: Callable[..., Any]) -> None:
    @_define(function, *[types.Integer] * arity, typed=lambda *_: [INT] * (arity + 1))
    def lowering(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *args)


def _extract_bits(builder: Any, bits: Any, mask: Any) -> Any:
    if llvm.get_host_cpu_features().get("bmi2"):
        signature = ir.FunctionType(WORD, [WORD, WORD])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, "llvm.x86.bmi.pext.64"), [bits, mask]
        )
    result = cgutils.alloca_once_value(builder, WORD(0))
    with cgutils.for_range(builder, WORD(64)) as loop:
        place = builder.sub(WORD(63), loop.index)
        wanted = builder.and_(builder.lshr(mask, place), WORD(1))
        bit = builder.and_(builder.lshr(bits, place), wanted)
        builder.store(builder.or_(builder.shl(builder.load(result), wanted), bit), result)
    return builder.load(result)


def _ticks(builder: Any) -> Any:
    counter = cgutils.get_or_insert_function(builder.module, ir.FunctionType(WORD, []), "llvm.readcyclecounter")
    return builder.call(counter, [])


_view(ops.as_u8, types.uint8)
_view(ops.as_i16, types.int16)
_view(ops.as_i32, types.int32)
_view(ops.as_i64, types.int64)
_view(ops.as_f64, types.float64)
_bitwise(ops.popcount, 1, lambda builder, bits: builder.ctpop(bits))
_bitwise(ops.lowest_bit, 1, lambda builder, bits: builder.cttz(bits, cgutils.false_bit))
_bitwise(ops.bit_length, 1, lambda builder, bits: builder.sub(WORD(64), builder.ctlz(bits, cgutils.false_bit)))
_bitwise(ops.shift_right, 2, lambda builder, bits, by: builder.lshr(bits, by))
_bitwise(ops.extract_bits, 2, _extract_bits)
_bitwise(ops.ticks, 0, _ticks)


@_define(
    ops.copy,
    *(Span, types.Integer, Span, types.Integer, types.Integer),
    typed=lambda target, *_: (types.none, target, INT, target, INT, INT),
)
def _copy(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    target, at, source, start, count = args
    ends = _pointer(context, builder, target, at, count), _pointer(context, builder, source, start, count)
    cgutils.raw_memmove(builder, *ends, count, signature.args[0].width)
    return context.get_dummy_value()


@_define(ops.clear, Span, types.Integer, types.Integer, typed=lambda span, *_: (types.none, span, INT, INT))
def _clear(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cgutils.memset(builder, _pointer(context, builder, *args), builder.mul(args[2], WORD(signature.args[0].width)), 0)
    return context.get_dummy_value()


@_define(ops.peek, Span, types.Integer, typed=lambda span, at: (INT, span, INT))
def _peek(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load_atomic(_pointer(context, builder, args[0], args[1], WORD(1)), "monotonic", 8)


class LanesType(types.Type):  # type: ignore[misc]
    pass


VECTOR = ir.VectorType(ir.IntType(32), ops.LANES)
LANES = LanesType("lanes")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _lanewise(function: Any, result: Any, *wanted: Any) -> Callable[[Lowering], Lowering]:
    kinds = [types.Integer if kind is INT else type(kind) for kind in wanted]
    return _define(function, *kinds, typed=lambda *_: (result, *wanted))


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(VECTOR(None), builder.trunc(value, VECTOR.element), VECTOR.element(0))
    return builder.shuffle_vector(first, first, VECTOR(None))


def _lanes_pointer(context: Any, builder: Any, span: Any, at: Any) -> Any:
    return builder.bitcast(_pointer(context, builder, span, at, WORD(ops.LANES)), VECTOR.as_pointer())


@_lanewise(ops.splat, LANES, INT)
def _splat(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _broadcast(builder, args[0])


@_lanewise(ops.load_lanes, LANES, Span(types.int32), INT)
def _load_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_lanes_pointer(context, builder, *args), align=1)


@_lanewise(ops.store_lanes, types.none, Span(types.int32), INT, LANES)
def _store_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _lanes_pointer(context, builder, args[0], args[1]), align=1)
    return context.get_dummy_value()


@_lanewise(operator.add, LANES, LANES, LANES)
def _add_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.add(*args)


@_lanewise(ops.keep_lanes, LANES, LANES, INT)
def _keep_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    bits = builder.bitcast(builder.trunc(args[1], ir.IntType(ops.LANES)), ir.VectorType(ir.IntType(1), ops.LANES))
    return builder.select(bits, args[0], VECTOR(None))


@_lanewise(ops.lanes_at_least, INT, LANES, INT)
def _lanes_at_least(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    flags = builder.icmp_signed(">=", args[0], _broadcast(builder, args[1]))
    return builder.zext(builder.bitcast(flags, ir.IntType(ops.LANES)), WORD)


@_lanewise(ops.sum_lanes, INT, LANES)
def _sum_lanes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    wide = ir.VectorType(WORD, ops.LANES)
    add = cgutils.get_or_insert_function(builder.module, ir.FunctionType(WORD, [wide]), "llvm.vector.reduce.add.v16i64")
    return builder.call(add, [builder.sext(args[0], wide)])
