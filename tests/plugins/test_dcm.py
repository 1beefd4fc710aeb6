from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.optimize import minimize_scalar
from scipy.special import digamma, gammaln
from sklearn.metrics import adjusted_rand_score

import textmine
from generated import accuracy, one_keyword_each, topical_rows, train, unlabelled
from support import ROOT, cli, component, experiment, features, topical_counts, training, write_csv
from textmine import Outcome
from textmine.toolkit import indicator
from textmine_dcm import Dcm
from textmine_dcm.histograms import Histograms, tally_all
from textmine_dcm.solvers import fit_dcm, fit_sbdcm, starting_beta
from textmine_dcm.words import WordClusters, correlation_points, kruskal_wallis

RULES = ["normal", "complement", "mixed", "cm", "cn", "mn", "cmn"]


def histograms(counts):
    return Histograms.of(tally_all(features(counts).terms))


def drawn(alpha, documents, seed=0):
    random = np.random.default_rng(seed)
    return random.multinomial(
        random.integers(20, 80, documents), random.dirichlet(alpha, documents)
    )


def gains(x, alpha):
    """The numerators and the denominator of the paper's iteration."""
    return (digamma(x + alpha) - digamma(alpha)).sum(axis=0), (
        digamma(x.sum(axis=1) + alpha.sum()) - digamma(alpha.sum())
    ).sum()


def fitted(counts, labels, **options):
    model = Dcm(**options)
    model.fit(training(counts, labels))
    return model


@given(
    arrays(np.int64, (4, 5), elements=st.integers(0, 40)),
    arrays(float, 5, elements=st.floats(1e-3, 50)),
)
def test_the_likelihood_equals_scipys(x, alpha):
    x[:, 0] += 1
    expected = stats.dirichlet_multinomial.logpmf(x, alpha, x.sum(axis=1))
    assert histograms(x).log_likelihood(alpha) == pytest.approx(expected.sum(), abs=1e-7)
    model = Dcm()
    model.alpha_ = np.tile(alpha[:, None], (2, 1, 1))
    coefficients = gammaln(x.sum(axis=1) + 1) - gammaln(x + 1).sum(axis=1)
    np.testing.assert_allclose(
        model.log_likelihoods(features(x), False)[:, 0] + coefficients, expected, atol=1e-7
    )


def test_fitting_recovers_alpha():
    alpha = np.geomspace(0.05, 3, 12)
    np.testing.assert_allclose(
        fit_dcm(histograms(drawn(alpha, 20_000)), 1e-10, 200).alpha, alpha, rtol=0.05
    )


def plain_fixed_point(x):
    alpha = x.sum(axis=0) / x.sum()
    for _ in range(4000):
        words, lengths = gains(x, alpha)
        alpha *= words / lengths
    return alpha


def observed(model, terms, complement=False):
    """The first label's mean and S, from how likely a word is alone and then once more."""
    once, twice = (
        np.exp(model.log_likelihoods(features(n * np.eye(terms)), complement)[:, 0]) for n in (1, 2)
    )
    again = twice[0] / once[0]
    return once, (1 - again) / (again - once[0])


def corpus_share(mean, own, pooled):
    """How far `mean` is along the line from one fit's mean to the other's. It must be on it."""
    start, way = own / own.sum(), pooled / pooled.sum() - own / own.sum()
    share = (mean - start) @ way / (way @ way)
    np.testing.assert_allclose(mean, start + share * way, rtol=1e-5)
    return share


@pytest.mark.parametrize("seed", range(4))
def test_labels_and_complements_reach_the_plain_fixed_point(seed):
    x = np.vstack(
        [drawn(np.geomspace(0.2, 2, 8)[::step] * (1 + seed), 40, seed) for step in (-1, 1, 1)]
    )
    y = np.repeat([0, 1, 2], 40)
    model, pooled = fitted(x, y, smoothing=0.25), plain_fixed_point(x)
    np.testing.assert_allclose(fit_dcm(histograms(x), 1e-10, 200).alpha, pooled, rtol=1e-8)
    of_label, of_rest = (
        corpus_share(observed(model, 8, side)[0], plain_fixed_point(x[rows]), pooled)
        for side, rows in ((False, y == 0), (True, y != 0))
    )
    assert 0.25 < of_rest < of_label < 0.35


@pytest.mark.parametrize(
    ("documents", "smoothing", "share"),
    [(3, 1e-9, 1 / 2), (27, 1e-9, 1 / 10), (5000, 0.1, 0.1), (5000, 0.6, 0.6)],
)
def test_the_corpus_counts_as_three_documents_and_then_by_smoothing(documents, smoothing, share):
    alpha = np.geomspace(0.5, 3, 6)
    own, rest = drawn(alpha, documents), drawn(alpha[::-1], 2000)
    x = np.vstack([own, rest])
    model = fitted(x, np.repeat([0, 1], [documents, 2000]), smoothing=smoothing)
    ends = (fit_dcm(histograms(rows), 1e-10, 200).alpha for rows in (own, x))
    assert corpus_share(observed(model, 6)[0], *ends) == pytest.approx(share, abs=1e-3)


def test_a_label_may_be_burstier_than_the_corpus_but_no_less_so():
    steady, bursty = drawn(np.full(5, 20), 300), drawn(np.full(5, 0.2), 300)
    totals = [
        observed(fitted(np.vstack(both), np.repeat([0, 1], 300)), 5)[1]
        for both in ((steady, bursty), (bursty, steady))
    ]
    expected = [plain_fixed_point(x).sum() for x in (np.vstack([steady, bursty]), bursty)]
    assert totals == pytest.approx(expected, rel=1e-3)


def sbdcm_corpus(documents):
    random = np.random.default_rng(1)
    scales, memberships = random.uniform(1, 5, 30), random.dirichlet([0.3] * 3, 30)
    beta = np.array([0.02, 0.3, 0.1])
    return drawn(scales * (memberships @ beta), documents), scales, memberships, beta


def test_fitting_recovers_beta():
    x, scales, memberships, beta = sbdcm_corpus(10_000)
    np.testing.assert_allclose(
        fit_sbdcm(histograms(x), scales, memberships, 1e-10, 200).beta, beta, rtol=0.05
    )


def test_sbdcm_reaches_the_plain_fixed_point_and_never_falls():
    x, scales, memberships, _ = sbdcm_corpus(60)
    design, beta = scales[:, None] * memberships, starting_beta(scales, memberships)
    start = histograms(x).log_likelihood(design @ beta)
    for _ in range(3000):
        words, lengths = gains(x, design @ beta)
        beta *= words @ design / (design.sum(axis=0) * lengths)
    fits = [fit_sbdcm(histograms(x), scales, memberships, 1e-12, steps) for steps in range(1, 12)]
    assert (fits[0].status, fits[-1].status) == ("unfinished", "converged")
    np.testing.assert_allclose(fits[-1].beta, beta, rtol=1e-6)
    assert all(
        a <= b + 1e-9
        for a, b in pairwise([start, *(histograms(x).log_likelihood(f.alpha) for f in fits)])
    )


@given(arrays(np.int64, (12, 4), elements=st.sampled_from([0, 0, 1, 2, 7])))
def test_g_equals_scipys(x):
    x[0], x[1] = 1, 0
    expected = [[stats.kruskal(a, b).statistic for b in x.T] for a in x.T]
    np.testing.assert_allclose(
        kruskal_wallis(features(x.T).terms, np.arange(4)), expected, atol=1e-9
    )


def test_the_embedding_of_c_gives_pearsons_correlation():
    x = drawn(np.full(10, 0.5), 80)
    points = correlation_points(features(x.T).terms, np.arange(10), 10, seed=0)
    np.testing.assert_allclose(points @ points.T, np.corrcoef(x.T), atol=1e-3)


@pytest.mark.parametrize("source", ["correlation", "kruskal", "ontology"])
def test_planted_clusters_are_recovered(source):
    random, groups = np.random.default_rng(0), np.repeat(range(4), 15)
    if source == "kruskal":  # Groups of words with the same rate.
        rates = np.tile(np.array([0.1, 0.6, 2, 6])[groups], (600, 1))
    else:  # Groups of words that occur together.
        rates = 0.05 + 1.5 * (random.integers(4, size=(600, 1)) == groups)
    given = training(random.poisson(rates), np.zeros((600, 3)))
    if source == "ontology":
        given = replace(
            given,
            keyword_labels=indicator([[0], [1], [2]], 3),
            keyword_terms=indicator([[0], [15], [30]], 60),
        )
        memberships, _ = WordClusters(given, source).around_keywords()
        assert (memberships.argmax(axis=1) == groups).all()
    else:
        memberships = WordClusters(given, source).memberships(4)
        assert adjusted_rand_score(groups, memberships.argmax(axis=1)) == 1
    np.testing.assert_allclose(memberships.sum(axis=1), 1)


def test_the_seven_rules():
    counts, y = topical_counts(0, length=30)
    model, x = fitted(counts, y), np.tril(np.ones((25, 60), int))
    own, rest = (model.log_likelihoods(features(x), side) for side in (False, True))
    overlap = np.max([(x * counts[y == k].any(axis=0)).sum(axis=1) for k in range(4)], axis=0)[
        :, None
    ]
    n, c, m = own, -rest, own - rest
    expected = [n, c, m, *(np.where(overlap <= 10, *two) for two in ((c, m), (c, n), (m, n)))]
    expected.append(np.where(overlap <= 10, c, np.where(overlap <= 15, m, n)))
    for name, scores in zip(RULES, expected, strict=True):
        found = component("classifier", name).score(model, features(x))
        np.testing.assert_allclose(found, scores + np.log(np.bincount(y) / len(y)))


@pytest.mark.parametrize(
    "model", ["dcm", "sbdcm", {"name": "sbdcm", "topics": "kruskal", "count": 9}]
)
def test_degenerate_corpora_give_finite_scores(folder, model):
    rows = [
        ("ox", "one"),
        ("elk elk elk", "bursty"),
        ("yak yak", "bursty"),
        ("the", "empty"),
        ("cat dog", "flat"),
        ("dog cat", "flat"),
    ]
    write_csv("news.csv", [("text", "labels"), *rows])
    textmine.train({"data": {"train": "news.csv"}, "tokenizer": "english", "model": model}).save(
        "m.textmine"
    )
    pipeline = textmine.load("m.textmine")
    assert np.isfinite(pipeline.pair_.score(features([[0] * 5, [1] * 5, [0, 0, 900, 0, 0]]))).all()
    assert pipeline.predict(["cat"])[0]["labels"] == ["flat"]
    assert "bounded" in pipeline.pair_.model_.statuses_[pipeline.labels_.index("flat")]


def test_an_unfinished_fit_says_so(caplog):
    fitted(drawn(np.ones(5), 40), np.arange(40) % 2, max_steps=1)
    assert "did not converge" in caplog.text


def test_seven_classifiers_share_a_fit_and_its_diagnostics(folder, monkeypatch):
    fits, fit = [], Dcm.fit
    monkeypatch.setattr(Dcm, "fit", lambda *arguments: fits.append(fit(*arguments)))
    runs = experiment(ROOT / "docs/recipes/dcm.yaml", "data={train: news.csv, test: news.csv}")[0][
        "runs"
    ]
    assert ([run["classifier"] for run in runs], len(fits)) == (RULES, 1)
    table = runs[0]["diagnostics"][0]
    row = dict(zip(table["columns"], table["rows"][0], strict=True))
    p, n = row["parameters"], 36 * 4
    assert row["LL after"] > row["LL before"]
    assert row["AICc after"] == pytest.approx(
        -2 * row["LL after"] + 2 * p + 2 * p * (p + 1) / (n - p - 1)
    )
    assert row["held-out LL per word"] == pytest.approx(row["LL after"] / n)


def test_sbdcm_classifies_from_an_ontology_alone(folder):
    assert "Likelihood-ratio" in cli(
        "run", ROOT / "docs/recipes/sbdcm-reputation.yaml", "-o", "out"
    )
    (prediction,) = textmine.load("out/model.textmine").predict(["I magistrati e gli appalti"])
    assert prediction["labels"] == ["integrity"]


def reported(counts, **options):
    """The rows of an sbDCM's diagnostics, by the title of their table."""
    model, given = (
        component("model", "sbdcm", **options),
        training(counts, np.zeros(len(counts), int)),
    )
    model.fit(given)
    return {table.title: table.rows for table in model.diagnostics(given, None)}


def test_the_number_of_topics_is_that_of_least_aicc():
    """Five groups of words, each burstier than the last: one or two topics are too few."""
    random, chances = np.random.default_rng(0), np.geomspace(0.8, 0.05, 5)
    x = random.poisson(np.repeat((random.random((300, 5)) < chances) / chances, 6, axis=1))
    tables = reported(x[x.any(axis=1)])
    criteria = dict(tables["AICc by number of topics"])
    assert list(criteria) == [1, 2, 5, 11]
    assert len(tables["Topics"]) == min(criteria, key=criteria.get) >= 5


@pytest.mark.parametrize("topics", [1, 3])
def test_the_ratio_test_equals_scipys(topics):
    x = drawn(np.geomspace(1, 4, 10), 60)
    tables = reported(x, count=topics)

    def likelihood(alpha):
        return stats.dirichlet_multinomial.logpmf(x, alpha, x.sum(axis=1)).sum()

    if topics == 1:  # Alpha is then a multiple of the words' counts.
        tied = -minimize_scalar(lambda s: -likelihood(np.exp(s) * x.sum(axis=0)), (-6, -4)).fun
    else:
        tied = tables["Fit to the whole corpus"][1][3]
    statistic, freedom = 2 * (likelihood(plain_fixed_point(x)) - tied), 10 - topics
    assert statistic > 0.1
    assert tables["Likelihood-ratio test against DCM"] == [
        pytest.approx([statistic, freedom, stats.chi2.sf(statistic, freedom)], rel=1e-4)
    ]


def test_a_word_that_comes_in_bursts_is_reported_as_the_most_bursty():
    x = np.random.default_rng(0).poisson(1, (200, 14))
    x[:, 3], x[:, 7] = 20 * (np.arange(200) < 10), 2
    model, given = component("model", "dcm"), training(x, np.arange(200) % 2)
    model.fit(given)
    first = {table.title: table.rows[0] for table in model.diagnostics(given, None)}
    most, least = (first[f"{end} bursty of the common words"] for end in ("Most", "Least"))
    assert (most[0], *most[2:]) == ("w3", 200, 10)
    assert (least[0], *least[2:]) == ("w7", 400, 200)


def test_sbdcm_learns_from_documents_that_match_no_keyword(folder):
    shape = {"own": 60, "shared": 50, "signal": 0.6, "length": 10}
    pipeline = train(
        unlabelled(topical_rows(1, 400, **shape)),
        one_keyword_each(own=60),
        model={"name": "sbdcm", "count": 5},
    )
    assert accuracy(pipeline, topical_rows(2, 400, **shape)) > 0.85


def test_the_three_indexes():
    ranked = np.array([[0], [0], [1], [3], [2]])
    outcome = Outcome(indicator([[0], [0], [0], [1], [2]], 4), ranked, ranked * 1.0, ranked >= 0)
    values = [component("metric", f"ind{i}").measure(outcome) for i in (1, 2, 3)]
    assert values == pytest.approx([3 / 5, 2 / 3, (2 / 3 + 0 + 1) / 3])
