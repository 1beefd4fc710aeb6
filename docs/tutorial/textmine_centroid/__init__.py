from textmine import Model, Tfidf, hookimpl, option


class Centroid(Model):
    """Each label is the mean of its documents."""

    name = "centroid"
    scale = "share"
    power: float = option(1.0, "Sharpens the scores.", gt=0)

    def fit(self, training):
        self.tfidf_ = Tfidf().fit(training.features.terms)
        x = self.tfidf_.transform(training.features.terms)
        self.means_ = (x.T @ training.labels).toarray() / training.labels.sum(axis=0)

    def score(self, features):
        return (self.tfidf_.transform(features.terms) @ self.means_) ** self.power


@hookimpl
def textmine_models():
    return [Centroid]
