"""Imports run one way: between the three packages, between sub-packages, and between modules."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {"qclust": ROOT, "qclust_index": ROOT / "index_setup", "qclust_plugin": ROOT / "plugin"}  # lowest first
FOR_CHILDREN_ONLY = ("qclust.text", "qclust.topics", "qclust.profiles.profile", "numba", "sklearn")


def imports_in(tree, at_start):
    """Import statements: all of them, or only those that run when the module is loaded."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        elif not (at_start and (isinstance(node, ast.FunctionDef) or ast.unparse(node).startswith("if TYPE_CHECKING"))):
            yield from imports_in(node, at_start)


def import_graph(packages=PACKAGES, at_start=False):
    """The modules that each module imports. A package's `__init__.py` has the package's name."""
    files = {
        ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): path
        for package, folder in packages.items()
        for path in (folder / package).rglob("*.py")
    }
    graph = {module: set() for module in files}
    for module, path in files.items():
        package = module if path.name == "__init__.py" else module.rpartition(".")[0]
        for node in imports_in(ast.parse(path.read_text("utf-8")), at_start):
            if isinstance(node, ast.Import):
                graph[module].update(alias.name for alias in node.names)
            else:
                base = resolve_name("." * node.level + (node.module or ""), package)
                graph[module].update(
                    f"{base}.{each.name}" if f"{base}.{each.name}" in files else base for each in node.names
                )
    return graph


def circles(graph, package):
    """A circle, if there is one, at each depth. At a depth, a module stands for the sub-package that it is in."""
    found = []
    for depth in range(2, max(module.count(".") for module in graph) + 2):
        parts = {module: ".".join(module.split(".")[:depth]) for module in graph if module.split(".")[0] == package}
        sorter = TopologicalSorter()
        for module, part in parts.items():
            sorter.add(part, *sorted({parts[other] for other in graph[module] if other in parts} - {part}))
        try:
            sorter.prepare()
        except CycleError as error:
            found.append(" → ".join(reversed(error.args[1])))
    return found


@pytest.mark.parametrize("package", PACKAGES)
def test_there_is_no_import_circle(package):
    assert circles(import_graph(), package) == []


def test_no_package_imports_one_above_it():
    level = {package: number for number, package in enumerate(PACKAGES)}
    pairs = ((module, other) for module, others in import_graph().items() for other in others)
    assert [(a, b) for a, b in pairs if level.get(b.split(".")[0], 0) > level[a.split(".")[0]]] == []


def test_circles_are_found_inside_functions_and_between_sub_packages(tmp_path):
    def found(**sources):
        for name, source in sources.items():
            (path := tmp_path / "p" / f"{name.replace('_', '/')}.py").parent.mkdir(parents=True, exist_ok=True)
            path.write_text(source)
        return [set(circle.split(" → ")) for circle in circles(import_graph({"p": tmp_path}), "p")]

    assert found(a_one="from p.b import one", a_two="", b_one="", b_two="") == []
    assert found(b_two="import p.a.two") == [{"p.a", "p.b"}]
    assert found(b_two="from . import one", b_one="def f():\n    from .two import g") == [{"p.b.one", "p.b.two"}]


def test_a_worker_imports_none_of_the_librarys_heavy_modules():
    graph, loaded = import_graph(at_start=True), set()
    pending = ["qclust_plugin.cli.serve", "qclust_plugin.app"]
    while pending:
        if (module := pending.pop()) not in loaded:
            loaded.add(module)
            pending += graph[module] if module.startswith(("qclust_index", "qclust_plugin")) else []
    assert "qclust_plugin.search.buckets" in loaded
    assert [
        module for module in loaded if f"{module}.".startswith(tuple(f"{each}." for each in FOR_CHILDREN_ONLY))
    ] == []
