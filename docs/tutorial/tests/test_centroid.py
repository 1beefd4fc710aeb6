from textmine_centroid import Centroid

from textmine.testing import check


def test_conforms():
    check(Centroid)
