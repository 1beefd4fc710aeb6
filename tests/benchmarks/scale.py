"""The benchmark's rows on large inputs, on Italian and English, and on single documents."""

import json

import growth
from timing import HERE, Job


def at_scale(data, scratch):
    def parts(corpus):
        return [data / "corpora" / f"{corpus}.{part}.jsonl.gz" for part in ("train", "test")]

    def job(title, *arguments, **options):
        return Job(title, [HERE / "jobs.py", *arguments], **options)

    def command(title, *arguments, **options):
        return Job(title, ["-m", "textmine", *arguments], **options)

    def recipe(name, files, model, tokenizer="chinese", **more):
        values = {
            "data": dict(zip(("train", "test"), files, strict=False)),
            "model": model,
            "tokenizer": tokenizer,
            **more,
        }
        (path := scratch / f"{name}-{model}.yaml").write_text(json.dumps(values, default=str))
        return path

    def run(title, path, **options):
        return command(
            title,
            "run",
            path,
            "-o",
            scratch / "run",
            results=scratch / "run/results.json",
            **options,
        )

    large = [growth.ten_times(data, scratch, "sogou", part) for part in ("train", "test")]
    titles, feed = parts("thucnews-titles"), growth.headlines(data, scratch)
    rows = [
        (
            "`run` on 10 × Sogou, `svm`",
            "process",
            run("textmine", recipe("large", large, "svm")),
            job("scikit-learn", "sklearn_svm", *large, repeats=1),
        )
    ]
    for corpus, language in ("it-news", "it"), ("reuters-modapte", "en"), ("20newsgroups", "en"):
        ours = job("textmine", "textmine_counts", *parts(corpus), language)
        rows += [
            (
                f"{corpus} text to counts",
                "count",
                ours,
                job(title, name, *parts(corpus), language, repeats=repeats),
            )
            for title, name, repeats in (
                ("spaCy + stemmer", "spacy_counts", 1),
                ("regex + cached stemmer", "sklearn_counts", 0),
            )
        ]
    job("fastText", "fasttext_save", titles[0], scratch / "fasttext.bin").run()
    fasttext = job(
        "rjieba + fastText",
        "fasttext_predict",
        scratch / "fasttext.bin",
        feed,
        scratch / "theirs.jsonl",
    )
    saved = scratch / "svm.textmine"
    command("train", "train", recipe("titles", titles, "svm"), "-o", saved).run()
    predict = command("that `predict`", "predict", saved, feed, "-o", scratch / "svm.jsonl")
    one = (
        job("textmine", "textmine_one", saved, titles[1]),
        job("scikit-learn", "sklearn_one", *titles),
    )
    rows.append(("`predict` on a million headlines, `svm`", "process", predict, fasttext))
    rows.append(("`Pipeline.predict` on one headline, `svm`", "one", *one))
    predict.run()
    summarize = "summarize", scratch / "svm.jsonl", "--by=date:month", "--by=outlet", "-o"
    for title, *more in (
        ("a sheet", scratch / "s.xlsx"),
        ("a page", scratch / "s.html"),
        ("a page, `--merge-copies`", scratch / "s.html", "--merge-copies"),
    ):
        rows.append(
            (
                f"`summarize` on them, {title}",
                "process",
                command("textmine", *summarize, *more),
                predict,
            )
        )

    def train(title, path, **options):
        return command(title, "train", path, "-o", scratch / "m.textmine", **options)

    sheet = data / "keywords" / "sogou.csv"
    for model in ("keywords", "llda", "dcm", "svm", "seeded", "sbdcm", "auto"):
        more = {"ontology": sheet} if model in ("keywords", "seeded") else {}
        sizes = ("10 × Sogou", large[:1]), ("Sogou", parts("sogou")[:1])
        jobs = [train(name, recipe(name, files, model, **more), repeats=1) for name, files in sizes]
        rows.append((f"`train` on 10 × Sogou, `{model}`", "process", *jobs))
        jobs = []
        for count in (10, 1):
            file, own = growth.subdivided(data, scratch, "20newsgroups", count)
            path = recipe(f"concepts{count}", [file], model, "english", ontology=own)
            jobs.append(train(f"{20 * count} concepts", path, repeats=1))
        rows.append((f"`train` on 20newsgroups, 200 concepts, `{model}`", "process", *jobs))

    arguments = "predict", scratch / "sogou.textmine", large[0], "-o", scratch / "out.jsonl"
    command("train", "train", recipe("sogou", parts("sogou"), "svm"), "-o", arguments[1]).run()
    copies = [scratch / f"copy{n}.jsonl" for n in range(3)]
    for copy in copies:
        copy.hardlink_to(large[0])
    for work, own, larger in (
        (
            "`train`, `llda`,",
            ("train", recipe("threads", large[:1], "llda"), "-o", scratch / "m.textmine"),
            ("train", recipe("dask", [copies], "llda"), "-o", scratch / "m.textmine"),
        ),
        ("`predict`, `svm`,", arguments, (*arguments[:2], *copies, *arguments[3:])),
    ):
        threads = (command("one thread", *own, threads=n) for n in (2, 1))
        workers = (job("one worker", "on_cluster", n, *larger, repeats=1) for n in (2, 1))
        rows.append((f"{work} on 10 × Sogou, two threads", "process", *threads))
        rows.append((f"{work} on three such files, two Dask workers", "command", *workers))
    return rows
