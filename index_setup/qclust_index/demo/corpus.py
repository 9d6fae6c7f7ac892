"""The demo corpus: the docstrings of NumPy, SciPy and scikit-learn, and the works they cite. Nothing is downloaded."""

import inspect
import pkgutil
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from types import ModuleType

from qclust import InputError
from qclust_index.demo.logs import logs
from qclust_index.engine import Engine
from qclust_index.loading import load

DOCS, CITATIONS, LOGS = "demo-docs", "demo-citations", "demo-generated-logs"

PROFILE = "demo"
FILED_PER_FOLDER = 10  # about as many as a person would file by hand
SEEDED = {"seed": 1, "field": "name"}
# The profile's folders, and the module whose pages are filed in each.
FOLDERS = {
    "Learning/Clustering": "sklearn.cluster",
    "Learning/Gaussian processes": "sklearn.gaussian_process.kernels",
    "Learning/Support vector machines": "sklearn.svm",
    "Signals/Images": "scipy.ndimage",
    "Signals/Time series": "scipy.signal",
}

LIBRARIES = ("numpy", "scipy", "sklearn")
# Tools for the libraries' own developers, and modules that repeat others.
SKIPPED = re.compile(
    r"\.(_|test|conftest|core|distutils|f2py|externals|experimental|utils|matlib|ma$|mstats|fftpack|cython|blas|lapack)"
)
BOILERPLATE = 10  # a paragraph on this many pages says nothing about any of them
# A year that stands alone, and so is no page number or part of a DOI or URL.
YEAR = re.compile(r"(?<![\w/:=–-])(?<!\d\.)(?<!p\. )(19\d\d|20[0-4]\d)[ab]?(?![\w/–-]|\.\d)")
KEYWORD, TEXT, DATE = {"type": "keyword"}, {"type": "text", "analyzer": "english"}, {"type": "date"}

Corpus = dict[str, dict[str, str]]  # documents by id


def docs() -> Corpus:
    """One document for each public function and class: its summary line, and its description and notes.

    A page has no date of its own. If it cites dated works, `latest_citation` is that of the newest.
    """
    pages = {name: _prose(parts[""]) + _prose(parts.get("Notes", "")) for name, parts in _docstrings().items()}
    uses = Counter(paragraph for page in pages.values() for paragraph in page)
    dated = sorted((each["published"], each["cited_by"]) for each in citations().values() if "published" in each)
    latest = {name: {"latest_citation": published} for published, name in dated}
    return {
        name: {
            "name": name,
            "library": name.partition(".")[0],
            "module": name.rpartition(".")[0],
            "title": page[0],
            "text": " ".join(paragraph for paragraph in page[1:] if uses[paragraph] < BOILERPLATE),
            **latest.get(name, {}),
        }
        for name, page in pages.items()
        if page
    }


def citations() -> Corpus:
    """One record for each entry of a References section. Many works are cited several times, in several spellings."""
    return {
        f"{name}-{number}": {"citation": citation, "cited_by": name, **_published(citation)}
        for name, sections in _docstrings().items()
        for number, entry in enumerate(re.split(r"(?m)^\s*\.\. \[[^]]+\]", sections.get("References", ""))[1:], 1)
        if (citation := _plain(entry))
    }


def load_demo(engine: Engine, report: Callable[[str], None] = print) -> None:
    """Index both corpora and the generated log, unless an earlier run has."""
    doc_fields = {"name": KEYWORD, "library": KEYWORD, "module": KEYWORD, "title": TEXT, "text": TEXT}
    citation_fields = {"citation": {"type": "text"}, "cited_by": KEYWORD, "published": DATE}
    _load(engine, DOCS, docs, doc_fields | {"latest_citation": DATE}, report)
    _load(engine, CITATIONS, citations, citation_fields, report)
    log_fields = {"@timestamp": DATE, "service": KEYWORD, "pod": KEYWORD, "level": KEYWORD, "message": {"type": "text"}}
    _load(engine, LOGS, logs, log_fields, report)


def file_demo(sidecar: Engine) -> None:
    """Give the caller a small profile, unless an earlier run has."""
    profile = f"/_qclust/profiles/{PROFILE}"
    if not sidecar.raw("GET", profile, if_missing=b""):
        for folder, module in FOLDERS.items():
            query = {"function_score": {"query": {"term": {"module": module}}, "random_score": SEEDED}}
            hits = sidecar.search(f"/{DOCS}/_search", {"query": query, "size": FILED_PER_FOLDER}).hits
            docs = [{"_index": hit.index, "_id": hit.id} for hit in hits]
            sidecar.raw("POST", f"{profile}/_file", {"folder": folder, "index": DOCS, "docs": docs})


def _load(engine: Engine, index: str, make: Callable[[], Corpus], fields: dict, report: Callable[[str], None]) -> None:
    """The mapping's `_meta` marks the index as the demo's, and says whether it has been loaded to the end."""
    if not engine.raw("GET", f"/{index}/_mapping", if_missing=b""):
        mappings = {"_meta": {"qclust_demo": "loading"}, "properties": fields}
        engine.create_index(index, {"mappings": mappings})
    mappings = engine.json("GET", f"/{index}/_mapping").get(index, {}).get("mappings", {})
    state = mappings.get("_meta", {}).get("qclust_demo")
    if state is None:
        raise InputError(f"The engine has an index [{index}] that is not the demo's. Run the demo on another engine.")
    if state != "loaded":
        corpus = make()
        for reason in filter(None, load(engine, index, list(corpus.values()), list(corpus))):
            raise InputError(f"The engine refused a document of [{index}]: {reason}")
        engine.raw("PUT", f"/{index}/_mapping", {"_meta": {"qclust_demo": "loaded"}})
        report(f"Loaded {len(corpus):,} documents into {index}")


@cache
def _docstrings() -> dict[str, dict[str, str]]:
    """Each distinct docstring, by its shortest public name, split at its headings. The opening's heading is ""."""
    names: dict[str, str] = {}
    with warnings.catch_warnings(action="ignore"):  # deprecated modules and names warn when touched
        modules = [module for library in LIBRARIES for module in _public_modules(library)]
        for module in sorted(modules, key=lambda module: module.__name__.count(".")):
            for name, member in sorted(vars(module).items()):
                if _is_public(module, name, member) and (docstring := inspect.getdoc(member)):
                    names.setdefault(docstring, f"{module.__name__}.{name}")
    parts = {name: ["", *re.split(r"(?m)^ *(\w[\w ]*)\n *-{3,} *$", docstring)] for docstring, name in names.items()}
    return {name: dict(zip(split[::2], split[1::2], strict=True)) for name, split in parts.items()}


def _public_modules(name: str) -> Iterator[ModuleType]:
    try:
        module = import_module(name)
    except ModuleNotFoundError:
        raise InputError("The demo corpus needs an extra: pip install 'qclust[demo]'") from None
    yield module
    for child in pkgutil.iter_modules(getattr(module, "__path__", ()), f"{name}."):
        if not SKIPPED.search(child.name):
            yield from _public_modules(child.name)


def _is_public(module: ModuleType, name: str, member: object) -> bool:
    if name.startswith("_") or not callable(member):
        return False
    return name in module.__all__ if hasattr(module, "__all__") else inspect.getmodule(member) is module


def _published(citation: str) -> dict[str, str]:
    """The first day of the year of publication, if the citation names just one year."""
    years = set(YEAR.findall(citation))
    return {"published": f"{years.pop()}-01-01"} if len(years) == 1 else {}


def _prose(section: str) -> list[str]:
    """A section's paragraphs, without signatures, directives, code and tables."""
    not_prose = r"\s|\.\. |>>>|[=+|-]{3}|[\w.]+\(|As an instance of|.*experimental support"
    paragraphs = re.split(r"\n\s*\n", section.strip("\n"))
    return [text for paragraph in paragraphs if not re.match(not_prose, paragraph) and (text := _plain(paragraph))]


def _plain(markup: str) -> str:
    """reStructuredText as it would read, less its LaTeX and pointers to the manual."""
    text = re.sub(r":math:`[^`]*\\[^`]*`|Read more in the[^.]*\.|\[\w+\]_|\s<[^<>`]*>(?=`)", "", markup)
    return " ".join(re.sub(r":[\w:]+:(?=`)|`_*|\*\*|:(?=:)", "", text).split())
