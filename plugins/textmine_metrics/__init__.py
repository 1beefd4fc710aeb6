"""The standard metrics."""

from textmine import Metric, hookimpl

from .by_document import Accuracy, CalibrationError, F1AtK, Ndcg, NdcgAtK, PrecisionAtK
from .by_label import AveragedF1, MacroF1, MicroF1, MicroPrecision, PooledF1, Precision, Recall
from .by_score import AveragePrecision, RocAuc


@hookimpl
def textmine_metrics() -> list[type[Metric]]:
    return [
        Accuracy,
        Precision,
        Recall,
        MacroF1,
        MicroF1,
        MicroPrecision,
        AveragedF1,
        PooledF1,
        PrecisionAtK,
        F1AtK,
        NdcgAtK,
        Ndcg,
        CalibrationError,
        RocAuc,
        AveragePrecision,
    ]
