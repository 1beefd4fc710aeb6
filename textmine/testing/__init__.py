"""Conformance checks for components. In a plugin's tests, one line runs all for its kind:

def test_conforms():
    textmine.testing.check(MyModel)
"""

from pathlib import Path
from typing import Any

from ..base.component import Component
from ..base.options import options_of, summary
from ..recipe.builder import Builder
from ..recipe.registry import Registry
from ..recipe.written import Written
from .assertions import require
from .files import check_loader, check_reader
from .metrics import check_metric
from .pipelines import check_pipeline
from .texts import check_featurizer, check_tokenizer


def check(
    component: type[Component], *, sample: Path | None = None, model: Any = None, **options: Any
) -> None:
    """Raise `AssertionError`, saying what is wrong, unless the component keeps its contract.

    It need not be installed. `options` are as in a recipe. A reader or an ontology loader needs
    a `sample` file, and so does a featurizer that reads columns which must be filled. A classifier
    is tried with `model`, or with an installed one that suits it.
    """
    require(bool(summary(component)), "description: give the class a docstring")
    for name, spec in options_of(component).items():
        require(bool(spec.description), f"description: describe {name} with option(default, '...')")
    registry = Registry(components=[component])
    value = {"name": component.name, **options}
    built = Builder(Written(None, component.name), registry).component(component.kind, value, ())
    if component.kind == "tokenizer":
        check_tokenizer(built)
        check_pipeline({"tokenizer": value, "model": "svm"}, registry, learns=False)
    elif component.kind == "featurizer":
        cells = check_featurizer(built, registry, sample)
        check_pipeline({"features": [value], "model": "svm"}, registry, learns=False, cells=cells)
    elif component.kind == "model":
        encoder = "default" if "encoder" in built.needs else None
        check_pipeline({"model": value, "encoder": encoder}, registry)
    elif component.kind == "classifier":
        suited = [m.name for m in registry.components("model") if issubclass(m, built.requires)]
        require(bool(model or suited), "capability: no installed model offers what it requires")
        check_pipeline({"model": model or suited[-1], "classifier": value}, registry)
    elif component.kind == "metric":
        check_metric(built)
    else:
        require(sample is not None, "sample: pass sample=Path(...), a file that it reads")
        check_file = check_reader if component.kind == "reader" else check_loader
        check_file(built, Path(sample or ""))
