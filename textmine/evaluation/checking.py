"""Everything that can be said of a recipe's data and keywords without training."""

from ..features.matches import LISTED_WORDS
from ..models.contracts import Table
from ..recipe.project import PARTS, Project
from ..training.dataset import DatasetReader, overview
from ..training.keyword_health import KeywordHealth
from ..training.labels import LabelTable
from .results import Findings, Sizes


def findings(project: Project) -> Findings:
    recipe = project.recipe
    dataset = DatasetReader(project, {"keywords", LISTED_WORDS, *recipe.model.needs}).read(PARTS)
    health, labels = KeywordHealth(dataset), dataset.labels
    strays = Table("Labels that name no concept", ["label"], [[stray] for stray in labels.strays])
    return Findings(
        model=recipe.model.name,
        tokenizer=recipe.tokenizer.name,
        data=sizes_of(labels),
        reading=overview(project, dataset),
        labels=len(labels.ids),
        unmatched=health.unmatched,
        tables=[table for table in (strays, *health.tables) if table.rows],
        notes=dataset.notes,
    )


def sizes_of(labels: LabelTable) -> Sizes:
    return Sizes(
        len(labels.train), len(labels.unlabelled), len(labels.test), int(labels.none.sum())
    )
