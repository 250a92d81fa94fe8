"""A Python module as its top-level statements: what each one binds, uses and does.

A statement's digest ignores comments, docstrings, formatting, the place of imports and the
annotations of plain functions. It is computed here because `ast.dump` varies with Python's version.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import resolve_name
from typing import Any

Scope = dict[str, list[str]]
"""The names bound in a scope, each with the dotted names that it is imported from, if any."""

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_IMPORTS = (ast.Import, ast.ImportFrom)
_IGNORED_FIELDS = ("ctx", "kind", "type_comment")
_PLAIN_DECORATORS = re.compile(
    r"property|staticmethod|classmethod|contextlib\.contextmanager|typing(_extensions)?\.override"
    r"|functools\.(cache|lru_cache|cached_property)"
)


@dataclass
class Contents:
    """What one top-level statement holds, function bodies included."""

    digest: str = ""
    docstrings: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    """Global names that it reads, builtins among them."""
    quoted_names: set[str] = field(default_factory=set)
    """Names in annotations that are written as strings."""
    imported_names: set[str] = field(default_factory=set)
    """Imported things that it reads, by full dotted name."""
    imports: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    keywords: set[tuple[str, str]] = field(default_factory=set)
    """Keyword arguments that it passes with a literal string."""


class Statement:
    """A top-level statement. Only those that a key needs are scanned."""

    def __init__(self, module: "Module", node: ast.stmt) -> None:
        self.module, self.node = module, node

    @cached_property
    def contents(self) -> Contents:
        """Its digest and references."""
        return _Scanner(self.module).scan(self.node)

    @cached_property
    def only_defines(self) -> bool:
        """Whether it only binds names, apart from what its `calls` may do."""
        node = self.node
        if isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            parts = (part for target in targets for part in ast.walk(target))
            return not any(isinstance(part, ast.Attribute | ast.Subscript) for part in parts)
        if isinstance(node, ast.ClassDef):
            return all(keyword.arg != "metaclass" for keyword in node.keywords)
        return isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)

    @cached_property
    def bases(self) -> list[str]:
        """A class's bases, by full name."""
        return list(filter(None, map(self.module.full_name, getattr(self.node, "bases", ()))))

    @cached_property
    def members(self) -> set[str]:
        """A class's own name, and the names that its body binds. Empty for other statements."""
        node = self.node
        return (
            {node.name, *self.module.bindings(node.body)}
            if isinstance(node, ast.ClassDef)
            else set()
        )

    @cached_property
    def calls(self) -> set[str]:
        """What it calls when the module is imported, decorators included."""
        called: list[ast.expr] = []
        pending: list[ast.AST] = [self.node]
        while pending:
            node = pending.pop()
            called += getattr(node, "decorator_list", ())
            if isinstance(node, ast.Call):
                called.append(node.func)
            if isinstance(node, _FUNCTIONS):
                pending += [*node.args.defaults, *filter(None, node.args.kw_defaults)]
                pending += getattr(node, "decorator_list", ())
            else:
                pending += ast.iter_child_nodes(node)
        return {name for each in called if (name := self.module.full_name(each))}


class Module:
    """A parsed module."""

    def __init__(self, name: str, source: bytes, is_package: bool) -> None:
        self.name, self.package = name, name if is_package else name.rpartition(".")[0]
        tree = ast.parse(source)
        self.docstring = ast.get_docstring(tree)
        self.scope = self.bindings(tree.body)
        self.statements: list[Statement] = []
        self.definitions: dict[str, list[Statement]] = {}
        self.imports: list[str] = []
        """What importing it imports, by dotted name."""
        for node in tree.body:
            if isinstance(node, _IMPORTS) and not _is_imported_for_effect(node, tree):
                self.imports += [target for _, _, target in self.aliases(node)]
            elif not _is_docstring(node) and not _is_typing_imports(node):
                self.statements.append(Statement(self, node))
                for bound in self.bindings([node]):
                    self.definitions.setdefault(bound, []).append(self.statements[-1])

    def aliases(self, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str, str]]:
        """For each name in an import: the name bound, what it stands for, and what is imported."""
        for alias in node.names:
            if isinstance(node, ast.Import):
                top = alias.name.partition(".")[0]
                yield alias.asname or top, alias.name if alias.asname else top, alias.name
            else:
                base = resolve_name("." * node.level + (node.module or ""), self.package)
                yield alias.asname or alias.name, f"{base}.{alias.name}", f"{base}.{alias.name}"

    def bindings(self, body: Iterable[ast.AST]) -> Scope:
        """The names that `body` binds in its own scope."""
        scope: Scope = {}
        outer: list[str] = []
        pending = list(body)[::-1]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Name):
                if not isinstance(node.ctx, ast.Load):
                    scope.setdefault(node.id, [])
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                scope.setdefault(node.name, [])
            elif isinstance(node, _IMPORTS):
                for name, meaning, _ in self.aliases(node):
                    if meaning not in scope.setdefault(name, []):
                        scope[name].append(meaning)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                outer += node.names
            elif not isinstance(node, ast.expr) or isinstance(node, ast.Tuple | ast.List):
                pending += list(ast.iter_child_nodes(node))[::-1]
            elif isinstance(node, ast.Starred):
                pending.append(node.value)
        return {name: found for name, found in scope.items() if found or name not in outer}

    def full_name(self, node: ast.expr) -> str | None:
        """The dotted name that an expression starts from, if it starts from a name."""
        attributes: list[str] = []
        while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
            attributes = [node.attr, *attributes] if isinstance(node, ast.Attribute) else []
            node = node.func if isinstance(node, ast.Call) else node.value
        if not isinstance(node, ast.Name):
            return None
        own = f"{self.name}.{node.id}" if node.id in self.scope else node.id
        return ".".join([(self.scope.get(node.id) or [own])[-1], *attributes])


parse_module = cache(Module)


class _Scanner:
    def __init__(self, module: Module) -> None:
        self._module, self._contents = module, Contents()
        self._tokens: list[str] = []
        self._scopes: list[Scope] = []
        self._read: set[str] = set()
        self._keep_imports = False

    def scan(self, node: ast.stmt) -> Contents:
        self._keep_imports = not isinstance(node, (*_FUNCTIONS, ast.ClassDef))
        self._visit(node)
        self._contents.digest = hashlib.sha256(" ".join(self._tokens).encode()).hexdigest()
        return self._contents

    def _visit(self, node: Any) -> None:
        kind = type(node)
        if kind is ast.Name or kind is ast.Attribute:
            self._reference(node)
        elif kind is list:
            for item in node:
                self._visit(item)
        elif kind is ast.Constant:
            self._tokens.append(ascii(node.value))
            if isinstance(node.value, str):
                self._contents.strings.add(node.value)
        elif not isinstance(node, ast.AST):
            self._tokens.append(ascii(node))
        elif special := _SPECIAL_CASES.get(kind):
            special(self, node)
        else:
            self._fields(node)

    def _fields(self, node: ast.AST, skip: tuple[str, ...] = ()) -> None:
        self._tokens.append(f"{type(node).__name__}(")
        for name in node._fields:
            value = getattr(node, name, None)
            # Newer versions of Python add fields, which are empty in code that does not use them.
            if value is not None and value != [] and name not in _IGNORED_FIELDS + skip:
                self._tokens.append(f"{name}=")
                self._visit(value)
        self._tokens.append(")")

    def _reference(self, node: ast.expr) -> None:
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        self._contents.attributes.update(attributes)
        suffix = "".join(f".{each}" for each in attributes)
        if not isinstance(node, ast.Name):
            self._visit(node)
            self._tokens.append(suffix)
            return
        self._read.add(node.id)
        scope = next((each for each in reversed(self._scopes) if node.id in each), None)
        if scope is None:
            self._contents.names.add(node.id)
        meanings = [each + suffix for each in (scope or self._module.scope).get(node.id, ())]
        self._contents.imported_names.update(meanings)
        self._tokens.append(f"<{'|'.join(meanings)}>" if meanings else node.id + suffix)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> None:
        decorators = map(self._module.full_name, getattr(node, "decorator_list", ()))
        plain = all(_PLAIN_DECORATORS.fullmatch(name or "") for name in decorators)
        arguments = node.args
        groups = [arguments.posonlyargs, arguments.args, arguments.kwonlyargs]
        groups += [[each] if each else [] for each in (arguments.vararg, arguments.kwarg)]
        self._fields(node, skip=("args", "body", "returns") if plain else ("args", "body"))
        for defaults in (arguments.defaults, arguments.kw_defaults):
            self._visit([*defaults, "/"])
        for group in groups:
            self._visit([*(each.arg if plain else each for each in group), "/"])

        body = node.body if isinstance(node.body, list) else [node.body]
        scope: Scope = {each.arg: [] for group in groups for each in group}
        scope |= self._module.bindings(body)
        self._scopes.append(scope)
        self._visit(body)
        self._scopes.pop()
        unused = [each for name, found in scope.items() if name not in self._read for each in found]
        self._visit([*sorted(unused), "end"])

    def _class(self, node: ast.ClassDef) -> None:
        # Methods cannot see the class's scope, so a name in it may still mean the global one.
        for meanings in self._module.bindings(node.body).values():
            self._contents.imported_names.update(meanings)
            self._tokens += meanings
        self._fields(node)

    def _comprehension(self, node: ast.ListComp) -> None:
        self._visit(node.generators[0].iter)
        self._scopes.append(self._module.bindings(each.target for each in node.generators))
        self._fields(node)
        self._scopes.pop()

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for name, meaning, target in self._module.aliases(node):
            self._contents.imports.add(target)
            if name == "*":
                self._contents.imported_names.add(meaning)
            if self._keep_imports or (self._scopes and len(self._scopes[-1].get(name, ())) > 1):
                self._tokens.append(f"import({name}={target})")

    def _try(self, node: ast.Try) -> None:
        before, self._keep_imports = self._keep_imports, True
        self._fields(node)
        self._keep_imports = before

    def _expression(self, node: ast.Expr) -> None:
        if _is_docstring(node):
            self._contents.docstrings.append(ast.literal_eval(node.value))
        else:
            self._fields(node)

    def _annotated(self, node: ast.AnnAssign) -> None:
        # Dataclasses and pydantic read annotations, even those in quotes.
        for part in ast.walk(node.annotation):
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                self._contents.quoted_names.update(re.findall(r"\b_*[A-Z]\w*", part.value))
        self._fields(node)

    def _keyword(self, node: ast.keyword) -> None:
        if node.arg and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            self._contents.keywords.add((node.arg, node.value.value))
        self._fields(node)

    def _f_string(self, node: ast.JoinedStr) -> None:
        # Python 3.12 adds empty parts.
        self._visit(["f(", *(x for x in node.values if getattr(x, "value", None) != ""), ")"])


_SPECIAL_CASES: dict[type, Any] = {
    **dict.fromkeys(_FUNCTIONS, _Scanner._function),
    **dict.fromkeys(_COMPREHENSIONS, _Scanner._comprehension),
    **dict.fromkeys(_IMPORTS, _Scanner._import),
    ast.ClassDef: _Scanner._class,
    ast.Try: _Scanner._try,
    ast.Expr: _Scanner._expression,
    ast.AnnAssign: _Scanner._annotated,
    ast.keyword: _Scanner._keyword,
    ast.JoinedStr: _Scanner._f_string,
    ast.Pass: lambda scanner, node: None,
}


def _is_docstring(node: ast.stmt) -> bool:
    value = node.value if isinstance(node, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


def _is_typing_imports(node: ast.stmt) -> bool:
    return (
        isinstance(node, ast.If)
        and ast.unparse(node.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING")
        and not node.orelse
    )


def _is_imported_for_effect(node: ast.Import | ast.ImportFrom, tree: ast.Module) -> bool:
    """A star import, or a library that is imported and never named again."""
    if isinstance(node, ast.ImportFrom):
        return node.names[0].name == "*"
    libraries = {each.name.partition(".")[0] for each in node.names if not each.asname}
    return any(
        not any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(tree))
        for name in libraries - sys.stdlib_module_names
    )
