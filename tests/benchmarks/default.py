"""The benchmark's rows for the default model, which open the performance page."""

import json

import growth
from timing import HERE, Job


def default_model(data, scratch):
    def parts(corpus):
        return [data / "corpora" / f"{corpus}.{part}.jsonl.gz" for part in ("train", "test")]

    def peer(title, *arguments, **options):
        return Job(title, [HERE / "jobs.py", *arguments], **options)

    def ours(title, *arguments, **options):
        return Job(title, ["-m", "textmine", *arguments], **options)

    def recipe(name, files, tokenizer="chinese", **more):
        # The peers always answer, so for a like accuracy these do too.
        values = {"tokenizer": tokenizer, "decision": {"none": False}, **more}
        values["data"] = dict(zip(("train", "test"), files, strict=False))
        (path := scratch / f"default-{name}.yaml").write_text(json.dumps(values, default=str))
        return path

    def run(title, path, **options):
        results = scratch / "run/results.json"
        return ours(title, "run", path, "-o", results.parent, results=results, **options)

    sogou, titles = parts("sogou"), parts("thucnews-titles")
    large, many = (
        growth.ten_times(data, scratch, "sogou", "train"),
        growth.many_labels(data, scratch),
    )
    feed, model, theirs = growth.headlines(data, scratch), scratch / "titles", scratch / "fasttext"
    peer("fastText", "fasttext_save", titles[0], theirs).run()
    ours("train", "train", recipe("titles", titles), "-o", model).run()
    whole = run("a later run", recipe("sogou", sogou))
    scikit_learn = peer("scikit-learn", "sklearn_svm", *sogou)
    tomotopy = peer("tomotopy", "tomotopy_llda", *sogou, repeats=1)
    peers = [
        scikit_learn,
        peer("scikit-learn, with characters", "sklearn_words_and_characters", *sogou, repeats=1),
        peer("fastText", "fasttext_supervised", *sogou, repeats=1),
        tomotopy,
    ]
    return [
        *(("Train and test on Sogou", "process", whole, each) for each in peers),
        (
            "Train on ten times Sogou",
            "process",
            ours("train", "train", recipe("large", [large]), "-o", scratch / "large", repeats=1),
            peer("scikit-learn", "sklearn_train", large, repeats=1),
        ),
        (
            "10,000 short texts, 2,000 labels",
            "process",
            run("auto", recipe("many", many, "english"), repeats=1),
            run("`svm`", recipe("many-svm", many, "english", model="svm"), repeats=1),
        ),
        (
            "Label a million headlines",
            "process",
            ours("predict", "predict", model, feed, "-o", scratch / "ours.jsonl", repeats=2),
            peer("fastText", "fasttext_predict", theirs, feed, scratch / "t.jsonl", repeats=2),
        ),
        (
            "Label one headline, in Python",
            "one",
            peer("textmine", "textmine_one", model, titles[1]),
            peer("scikit-learn", "sklearn_one", *titles),
        ),
        (
            "The very first run",
            "process",
            run("cold", whole.command[3], cold=True, repeats=1),
            whole,
        ),
        (
            "Sogou with `svm`",
            "process",
            run("svm", recipe("svm", sogou, model="svm")),
            scikit_learn,
        ),
        (
            "Sogou with `llda`",
            "process",
            run("llda", recipe("llda", sogou, model="llda")),
            tomotopy,
        ),
    ]
