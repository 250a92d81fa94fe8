import pytest

from pocketmt.storage.fingerprint import Codebase, Fingerprint

MAIN = "from .b import f\ndef main(x):\n    return f(x)\n"
HELPER = "K = 1\ndef f(x):\n    return x + K\ndef other():\n    return 1\n"
BASE = {"__init__.py": "", "a.py": MAIN, "b.py": HELPER}
READS = "from pathlib import Path\ndef f(x):\n    return Path(__file__).parent / x\n"


def digests(folder, files):
    for name, text in (BASE | files).items():
        (folder / "p" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "p" / name).write_text(text)
    fingerprint = Fingerprint(Codebase([folder / "p"]))
    fingerprint.follow("p.a.main")
    return fingerprint.digests()


@pytest.mark.parametrize(
    "files",
    [
        {"b.py": f'"""Doc."""\n# Why.\n{HELPER}'},
        {"b.py": HELPER.replace("return x + K", "'Doc.'\n    return (x+\nK)  # Why.")},
        {"b.py": HELPER.replace("return 1", "return 2")},
        {"b.py": HELPER + "import re\nWORD = re.compile('a')\nclass New: ...\n"},
        {"b.py": HELPER.replace("f(x)", "f(x: int) -> int")},
        {"b.py": HELPER.replace("K = 1\n", "") + "K = 1\n"},
        {"a.py": "def main(x):\n    from p.b import f\n    return f(x)\n"},
        {"a.py": "from p import b as c\ndef main(x):\n    return c.f(x)\n"},
        {"a.py": MAIN + "def x(): ...\n"},
        {"c.py": "print(1)", "data.txt": "a"},
    ],
)
def test_what_cannot_change_the_result_leaves_the_digests(tmp_path, files):
    assert digests(tmp_path / "new", files) == digests(tmp_path / "old", {})


# Each case is tried with 1 and with 2 in the place of @@.
CHANGES = {
    "constant": {"b.py": HELPER.replace("K = 1", "K = @@")},
    "default": {"b.py": "def f(x, y=@@): ..."},
    "rebinding": {"b.py": HELPER + "K += @@"},
    "library": {"b.py": "from lib@@ import g\ndef f(x): return g(x)"},
    "library for its effect": {"b.py": HELPER + "import lib@@"},
    "local import for its effect": {"b.py": "def f(x):\n    import lib@@"},
    "conditional import": {
        "b.py": "def f(x):\n  if x:\n    from a@@ import g\n  else:\n    from b import g\n  g()"
    },
    "side effect": {"b.py": HELPER + "import os\nos.environ['A'] = '@@'"},
    "assigned side effect": {"b.py": HELPER + "import random\n_ = random.seed(@@)"},
    "side effect of an import": {"b.py": HELPER + "from p import c", "c.py": "print(@@)"},
    "package": {"__init__.py": "print(@@)"},
    "re-export": {
        "b.py": "from p import f",
        "__init__.py": "from .c import f",
        "c.py": "def f(x): return @@",
    },
    "registering decorator": {"b.py": HELPER + "from lib import add\n@add\ndef g(): return @@"},
    "own decorator": {"b.py": "def d(g): return @@\n@d\ndef f(x): ..."},
    "registering base": {
        "b.py": HELPER + "class A:\n  def __init_subclass__(c): ...\nclass B(A):\n  n = @@"
    },
    "registering constructor": {"b.py": HELPER + "class A:\n  def __init__(s, n): ...\na = A(@@)"},
    "method": {"b.py": "class A:\n  def m(s): return @@\nclass f(A): ..."},
    "class attribute that shadows": {"b.py": "K = @@\nclass f:\n  K = 0\n  def m(s): return K"},
    "quoted field type": {"b.py": "class A:\n  n = @@\nclass f:\n  a: 'list[A]'"},
    "comprehension": {"b.py": "K = [@@]\ndef f(x): return [K for K in K]"},
    "global": {"b.py": "K = @@\ndef f(x):\n  global K\n  K += 1"},
    "default that shadows": {"b.py": "K = @@\ndef f(x, K=K): ..."},
    "star": {"b.py": "from p.c import *", "c.py": "def f(x): return @@"},
    "module as a value": {"b.py": "from p import c\ndef f(x): getattr(c, x)", "c.py": "N = @@"},
    "globals": {"b.py": "N = @@\ndef f(x): return globals()[x]"},
    "import by name": {
        "b.py": "import importlib\ndef f(x): importlib.import_module(x)",
        "c.py": "N = @@",
    },
    "docstring in output": {"b.py": "class A:\n  'Doc @@'\ndef f(x): return A.__doc__"},
    "data": {"b.py": READS, "words/a.txt": "@@"},
    "nested template": {
        "b.py": READS,
        "a.html": "s/b.html",
        "s/__init__.py": "",
        "s/b.html": "@@",
    },
    "script": {"b.py": READS.replace("/ x", "/ 'child.py'"), "child.py": "N = @@"},
    "format spec": {"b.py": "def f(x): return f'{x:.@@f}'"},
}


@pytest.mark.parametrize("case", CHANGES)
def test_what_may_change_the_result_changes_the_digests(tmp_path, case):
    old, new = (
        digests(tmp_path / n, {name: text.replace("@@", n) for name, text in CHANGES[case].items()})
        for n in "12"
    )
    assert old != new


def test_pointing_a_re_export_at_another_included_module_changes_the_digests(tmp_path):
    files = {"b.py": "from p import c, d, g\ndef f(x): return c, d, g()"}
    files |= {"c.py": "def g(): return 1", "d.py": "def g(): return 2"}
    first, second = (
        digests(tmp_path / name, files | {"__init__.py": f"from .{name} import g"}) for name in "cd"
    )
    assert first != second


@pytest.mark.parametrize("location", ["lone.py", "package"])
def test_data_beside_a_lone_module_or_in_a_linked_folder_counts(tmp_path, location):
    reads = "from pathlib import Path\nWORDS = Path(__file__).with_name('words.txt')"
    (tmp_path / "lone.py").write_text(reads)
    (tmp_path / "package").mkdir()
    (lists := tmp_path / "lists").mkdir()
    (tmp_path / "package/lists").symlink_to(lists)

    def with_words(text):
        for folder in (tmp_path, lists):
            (folder / "words.txt").write_text(text)
        fingerprint = Fingerprint(Codebase([]))
        fingerprint.include_package(tmp_path / location)
        return fingerprint.digests()

    assert with_words("uno") != with_words("dos")


def test_an_edit_after_the_code_was_read_does_not_enter_the_digests(tmp_path):
    before, codebase = digests(tmp_path, {}), Codebase([tmp_path / "p"])
    (tmp_path / "p/b.py").write_text(HELPER.replace("K = 1", "K = 2"))
    fingerprint = Fingerprint(codebase)
    fingerprint.follow("p.a.main")
    assert fingerprint.digests() == before
