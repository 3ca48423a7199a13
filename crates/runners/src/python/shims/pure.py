"""Works out an expression without running any code of the project, changing anything, or building
a large value. Where it cannot, it raises."""

import ast
import builtins
import operator
from collections.abc import Callable, Mapping
from types import FrameType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

# The functions below keep these, whatever a test patches.
globals()["__builtins__"] = dict(vars(builtins))

MOST_ITEMS = 200
LONGEST_TEXT = 10_000
MOST_BITS = 4096
LARGEST_EXPONENT = 64

# Types go by their ids, as hashing or comparing a class may run its metaclass.
NUMBERS = {id(it) for it in (bool, int, float)}
TEXTS = {id(str), id(bytes)}
ATOMS = {*NUMBERS, *TEXTS, id(type(None))}
SEQUENCES = {*TEXTS, id(list), id(tuple)}
CONTAINERS = {id(it) for it in (list, tuple, set, frozenset, dict)}
BUILT_IN = ATOMS | CONTAINERS

OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Add: operator.add, ast.Sub: operator.sub},
    **{ast.Mult: operator.mul, ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv},
    **{ast.Mod: operator.mod, ast.Pow: operator.pow, ast.LShift: operator.lshift},
    **{ast.RShift: operator.rshift, ast.BitAnd: operator.and_, ast.BitOr: operator.or_},
    **{ast.BitXor: operator.xor},
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
FUNCTIONS = {id(it) for it in (abs, all, any, float, int, max, min)}
TEXT_METHODS = {
    *("count", "endswith", "find", "index", "isalnum", "isalpha", "isdigit", "isspace", "lower"),
    *("lstrip", "partition", "removeprefix", "removesuffix", "rfind", "rindex", "rpartition"),
    *("rsplit", "rstrip", "split", "startswith", "strip", "upper"),
}
_MISSING = object()
_bases = vars(type)["__mro__"].__get__
_namespace = vars(type)["__dict__"].__get__


class Unsure(Exception):
    pass


class Scope:
    def __init__(self, frame: FrameType, variables: Mapping[str, Any]) -> None:
        self._frame = frame
        self._variables = variables

    def evaluate(self, node: ast.expr | None) -> Any:
        value = self.evaluate
        match node:
            case None:
                return None
            case ast.Constant():
                return node.value
            case ast.Name():
                return self._look_up(node.id)
            case ast.Attribute():
                return _attribute(value(node.value), node.attr)
            case ast.Compare():
                return self._compare(node)
            case ast.Call():
                return self._call(node)
            case ast.BoolOp():
                for operand in node.values[:-1]:
                    if truth(result := value(operand)) == isinstance(node.op, ast.Or):
                        return result
                return value(node.values[-1])
            case ast.UnaryOp(op=ast.Not()):
                return not truth(value(node.operand))
            case ast.UnaryOp():
                return OPERATORS[type(node.op)](_of(NUMBERS, value(node.operand)))
            case ast.BinOp():
                return _calculate(node.op, value(node.left), value(node.right))
            case ast.IfExp():
                return value(node.body if truth(value(node.test)) else node.orelse)
            case ast.Subscript(slice=ast.Slice() as part):
                bounds = (_of(ATOMS, value(it)) for it in (part.lower, part.upper, part.step))
                return _plain(_of(SEQUENCES, value(node.value)))[slice(*bounds)]
            case ast.Subscript():
                holder, key = value(node.value), _plain(value(node.slice))
                return (_keyed(holder) if type(holder) is dict else _of(SEQUENCES, holder))[key]
            case ast.Tuple():
                return tuple(map(value, node.elts))
            case ast.List():
                return list(map(value, node.elts))
            case ast.Set():
                return set(_plain(list(map(value, node.elts))))
            case ast.Dict(keys=[]):
                return {}
        raise Unsure

    def _look_up(self, name: str) -> Any:
        frame, code = self._frame, self._frame.f_code
        # A class mangles such names.
        _require(not name.startswith("__"))
        if name in code.co_varnames or name in code.co_cellvars or name in code.co_freevars:
            return self._variables[name]
        _require(type(frame.f_globals) is dict and type(frame.f_builtins) is dict)
        return frame.f_globals[name] if name in frame.f_globals else frame.f_builtins[name]

    def _compare(self, node: ast.Compare) -> bool:
        left = self.evaluate(node.left)
        for op, operand in zip(node.ops, node.comparators, strict=True):
            right = self.evaluate(operand)
            if isinstance(op, ast.Is | ast.IsNot):
                # Whether two equal values are one object is up to the compiler.
                _require(_is_unique(left) or _is_unique(right))
                holds = (left is right) == isinstance(op, ast.Is)
            elif isinstance(op, ast.In | ast.NotIn):
                holds = (_plain(left) in _keyed(right)) == isinstance(op, ast.In)
            else:
                holds = OPERATORS[type(op)](_plain(left), _plain(right))
            if not holds:
                return False
            left = right
        return True

    def _call(self, node: ast.Call) -> Any:
        _require(not node.keywords)
        arguments = list(map(self.evaluate, node.args))
        if isinstance(node.func, ast.Attribute):
            holder, name = self.evaluate(node.func.value), node.func.attr
            if type(holder) is dict and name == "get":
                return _keyed(holder).get(_plain(arguments[0]), *arguments[1:])
            _require(name in TEXT_METHODS)
            return getattr(_plain(_of(TEXTS, holder)), name)(*_plain(arguments))
        function = self.evaluate(node.func)
        if function is isinstance:
            return _is_instance(*arguments)
        if function is len or function is bool:
            return function(*(_of(BUILT_IN, it) for it in arguments))
        _require(id(function) in FUNCTIONS)
        return function(*_plain(arguments))


def is_same(one: Any, other: Any) -> bool:
    """Two lists are never the same, as something else may hold one of them."""
    if one is other:
        return True
    kind = type(one)
    if kind is not type(other) or id(kind) not in ATOMS:
        return False
    # 0.0 equals -0.0.
    return bool(one == other) and (kind is not float or repr(one) == repr(other))


def differ(one: Any, other: Any) -> bool:
    """For two that are not the same. Containers may still be equal."""
    if type(one) is not type(other) or id(type(one)) not in CONTAINERS:
        return True
    try:
        return len(one) != len(other) or _plain(one) != _plain(other)
    except Unsure:
        return False


def truth(it: object) -> bool:
    if id(type(it)) not in BUILT_IN:
        _require(all(_inherited(type(it), name) is _MISSING for name in ("__bool__", "__len__")))
    return bool(it)


def _require(condition: bool) -> None:
    if not condition:
        raise Unsure


def _of(kinds: set[int], it: Any) -> Any:
    _require(id(type(it)) in kinds)
    return it


def _is_unique(it: object) -> bool:
    return it is None or type(it) is bool or id(type(it)) not in BUILT_IN


def _plain(whole: Any) -> Any:
    """It is small, and built in through and through."""
    parts = [whole]
    for it in parts:
        kind = id(type(it))
        if kind in CONTAINERS:
            _require(len(parts) + len(it) <= MOST_ITEMS)
            parts += [*it, *it.values()] if type(it) is dict else it
        elif kind in TEXTS:
            _require(len(it) <= LONGEST_TEXT)
        elif type(it) is int:
            _require(it.bit_length() <= MOST_BITS)
        else:
            # Containers compare a NaN by its identity.
            _require(kind in ATOMS and it == it)
    return whole


def _keyed(holder: Any) -> Any:
    """Searching it compares only built-in values."""
    if type(holder) is not dict:
        return _plain(holder)
    _require(len(holder) <= MOST_ITEMS)
    _plain(list(holder))
    return holder


def _calculate(op: ast.operator, left: Any, right: Any) -> Any:
    # Other operators repeat or format a sequence.
    kinds = SEQUENCES | NUMBERS if isinstance(op, ast.Add) else NUMBERS
    left, right = _plain(_of(kinds, left)), _plain(_of(kinds, right))
    _require(not isinstance(op, ast.Pow | ast.LShift) or right <= LARGEST_EXPONENT)
    return OPERATORS[type(op)](left, right)


def _inherited(kind: type, name: str) -> Any:
    for base in _bases(kind):
        if name in (namespace := _namespace(base)):
            return namespace[name]
    return _MISSING


def _is_data(it: object) -> bool:
    return _inherited(type(it), "__get__") is _MISSING


def _attribute(it: Any, name: str) -> Any:
    _require(not name.startswith("__"))
    if type(it) is ModuleType:
        return vars(it)[name]
    getter, found = _inherited(type(it), "__getattribute__"), _inherited(type(it), name)
    if getter is vars(type)["__getattribute__"]:
        _require(found is _MISSING and _is_data(_inherited(it, name)))
    else:
        _require(getter is vars(object)["__getattribute__"])
        _require(type(found) is MemberDescriptorType or _is_data(found))
    # Unlike `getattr`, this never falls back on `__getattr__`.
    return getter(it, name)


def _is_instance(it: object, kinds: Any) -> bool:
    _require(all(type(kind) is type for kind in (kinds if type(kinds) is tuple else [kinds])))
    if id(type(it)) not in BUILT_IN:
        # A proxy may claim another class.
        _require(_inherited(type(it), "__getattribute__") is vars(object)["__getattribute__"])
        claim = _inherited(type(it), "__class__")
        _require(type(claim) is GetSetDescriptorType and claim.__objclass__ is object)
    return isinstance(it, kinds)
