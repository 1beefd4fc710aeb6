"""Run textmine and its peers in turn, and print a table of ratios, peak memory and accuracy.

    python tests/benchmarks/benchmark.py DATA [--repeats N] [--only WORD] [--all]

DATA holds `corpora/NAME.train.jsonl.gz` and `NAME.test.jsonl.gz`. Install the peers with
`pip install -e ".[peers]"`. Each time is the median of the repeats, after a run that warms up.
"""

import argparse
import compileall
import json
import tempfile
from pathlib import Path
from statistics import median

from default import default_model
from scale import at_scale
from timing import HERE, Job


def comparisons(data, scratch):
    """Rows of the table: the work, the figure that is timed, our job and the peer's."""

    def parts(corpus):
        return [data / "corpora" / f"{corpus}.{part}.jsonl.gz" for part in ("train", "test")]

    def job(title, name, corpus):
        return Job(title, [HERE / "jobs.py", name, *parts(corpus)])

    def run(model, cold=False, part="train", **more):
        train, test = map(str, parts("sogou"))
        recipe = scratch / f"{model}.yaml"
        recipe.write_text(
            json.dumps(
                {
                    "data": {part: train, "test": test},
                    "tokenizer": "chinese",
                    "model": model,
                    **more,
                }
            )
        )
        command = ["-m", "textmine", "run", recipe, "-o", scratch / model]
        return Job(f"a warm run of `{model}`", command, scratch / model / "results.json", cold)

    svm, llda = run("svm"), run("llda")
    scikit_learn = job("scikit-learn", "sklearn_svm", "sogou")
    seeded = run("seeded", part="unlabelled", ontology=str(data / "keywords" / "sogou.csv"))
    everything = {"max_terms": 10**6}
    reading = {
        e: Job(e.upper(), [HERE / "jobs.py", "reading", parts("sogou")[0], e])
        for e in ("csv", "parquet", "jsonl")
    }
    iptc = data / "vocabularies" / "iptc-mediatopic.ttl"
    teseo = [
        HERE / "jobs.py",
        "teseo_keywords",
        parts("it-news")[0],
        data / "vocabularies" / "teseo.rdf.gz",
    ]
    modapte = job("textmine", "textmine_llda_english", "reuters-modapte")
    tomotopy = job("tomotopy", "tomotopy_llda_english", "reuters-modapte")
    import_svm = Job("`import sklearn.svm`", ["-c", "import sklearn.svm"])
    return [
        (
            "Sogou text to counts",
            "count",
            job("textmine", "textmine_counts", "sogou"),
            job("rjieba + CountVectorizer", "sklearn_counts", "sogou"),
        ),
        ("`run` on Sogou, `seeded`, no labels", "process", seeded, scikit_learn),
        (
            "`keywords` on Sogou, 3,378 concepts",
            "classify",
            job("textmine", "many_concepts", "sogou"),
            job("10 concepts", "ten_concepts", "sogou"),
        ),
        (
            "`keywords` on it-news, TESEO's 3,378 concepts",
            "classify",
            Job("textmine", [*teseo, 3378]),
            Job("10 concepts", [*teseo, 10]),
        ),
        (
            "Loading IPTC Media Topics",
            "load",
            Job("textmine", [HERE / "jobs.py", "textmine_ontology", iptc]),
            Job("rdflib's parse", [HERE / "jobs.py", "rdflib_parse", iptc]),
        ),
        (
            "`dcm` on 20 Newsgroups, fit",
            "fit",
            job("textmine", "textmine_dcm", "20newsgroups"),
            job("SciPy fixed point", "scipy_dcm", "20newsgroups"),
        ),
        (
            "`run` on Sogou, `sbdcm`, every term",
            "process",
            run("sbdcm", vocabulary=everything),
            run("dcm", vocabulary=everything),
        ),
        ("Reading Sogou as CSV", "read", reading["csv"], reading["jsonl"]),
        ("Reading Sogou as Parquet", "read", reading["parquet"], reading["jsonl"]),
        ("`llda` on ModApte, fit", "fit", modapte, tomotopy),
        ("`llda` on ModApte, inference", "classify", modapte, tomotopy),
        ("`textmine --help`", "process", Job("textmine", ["-m", "textmine", "--help"]), import_svm),
        (
            "`textmine plugins`",
            "process",
            Job("textmine", ["-m", "textmine", "plugins"]),
            import_svm,
        ),
        ("The very first `run`, `llda`", "process", run("llda", cold=True), llda),
        ("The very first `run`, `svm`", "process", run("svm", cold=True), svm),
    ]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="only the rows that mention this")
    parser.add_argument("--all", action="store_true", help="the other models and settings too")
    arguments = parser.parse_args()
    for folder in ("textmine", "plugins"):
        compileall.compile_dir(HERE.parent.parent / folder, quiet=1)

    with tempfile.TemporaryDirectory() as scratch:
        places = arguments.data.absolute(), Path(scratch)
        rows = default_model(*places)
        if arguments.all:
            rows += [*comparisons(*places), *at_scale(*places)]
        rows = [row for row in rows if arguments.only in f"{row[0]} {row[3].name}"]
        jobs = list({id(job): job for row in rows for job in row[2:]}.values())
        for ours in {id(row[2]): row[2] for row in rows}.values():
            if not ours.cold and not ours.repeats:
                ours.run()
        for number in range(arguments.repeats):
            for job in jobs:
                if number < (job.repeats or arguments.repeats):
                    job.runs.append(job.run())

    print("| Work | Against | Seconds | Theirs | Ratio | Peak MB | Theirs | Accuracy | Theirs |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for work, timed, *pair in rows:
        ours, theirs = (median(run[timed] for run in job.runs) for job in pair)
        cells = [work, pair[1].name, f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.3g}"]
        cells += [job.figure("megabytes", "{:.0f}") for job in pair]
        cells += [job.figure("accuracy", "{:.3f}") for job in pair]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
