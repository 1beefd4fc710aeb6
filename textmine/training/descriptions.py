"""What an ontology says of each concept, as texts for an encoder."""

from ..base.arrays import indicator
from ..features.featurizer import Embeds
from ..keywords.syntax import Pattern, Query, parse
from ..models.training import Descriptions
from ..taxonomy.taxonomy import Keyword, Taxonomy

_KEYWORDS_TOGETHER, _MOST_KEYWORDS = 6, 30
"""A list says more than its words apart, which are ambiguous. A long one is averaged away."""
_ANY_TEXTS = [
    "The council will vote on the proposal next week.",
    "She put the kettle on and looked out of the window.",
    "Prices, orders, deliveries",
    "How do I change the settings?",
    "They won the match in the last minute.",
    "Rain is expected in the north.",
    "A new study describes how the cells divide.",
    "Thank you for your message.",
    "Music, books, travel",
    "Police arrested two men on Tuesday.",
    "The firm reported its results for the year.",
    "I don't know what to think about it.",
]
"""They stand in for an archive, to show what any two texts have in common for an encoder."""


def descriptions(taxonomy: Taxonomy, encoder: Embeds, labels: int) -> Descriptions:
    """A concept's name with its keywords, its definition, and each of its examples."""
    keywords: list[list[str]] = [[] for _ in taxonomy.ids]
    for keyword in taxonomy.keywords:
        if keyword.text != taxonomy.names[keyword.concept]:
            keywords[keyword.concept].append(_plain(keyword))
    texts, concepts = [], []
    for k, name in enumerate(taxonomy.names):
        words = keywords[k][:: len(keywords[k]) // _MOST_KEYWORDS + 1]
        lists = [
            words[at : at + _KEYWORDS_TOGETHER] for at in range(0, len(words), _KEYWORDS_TOGETHER)
        ]
        own = [", ".join([name, *some]) for some in lists]
        if definition := taxonomy.definitions[k]:
            own.append(f"{name}: {definition}")
        own = [*own, *taxonomy.examples.get(k, ())] or [name]
        texts += own
        concepts += [[k]] * len(own)
    return Descriptions(
        encoder.embed(texts), indicator(concepts, labels), encoder.embed(_ANY_TEXTS).mean(axis=0)
    )


def _plain(keyword: Keyword) -> str:
    return _wanted(parse(keyword.text, keyword.syntax)).replace("*", "")


def _wanted(node: Query | Pattern) -> str:
    """Of a query, the words that one of its matches would have."""
    if isinstance(node, Pattern):
        return node.text
    both = node.operator in ("AND", "NEAR")
    return f"{_wanted(node.left)} {_wanted(node.right)}" if both else _wanted(node.left)
