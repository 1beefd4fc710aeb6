# Press items about an invented airline, sorted by the aspect of its reputation that they touch.
# Nothing is labelled: the model learns from the ontology's keywords and from the texts themselves.
# The texts and the ontology are model-written.
data:
  unlabelled: press.csv
ontology: reputation
focus: [Aerolume]  # What is said of its rivals does not count.
tokenizer: italian
