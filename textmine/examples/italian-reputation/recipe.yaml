# Press items about two invented airlines, sorted by the aspect of their reputation that they touch.
# Nothing is labelled: the model learns from the ontology's keywords and from the texts themselves.
# The texts, the checks in checked.csv and the ontology are model-written.
data:
  unlabelled: press.csv
ontology: reputation
focus:  # Each gets an answer of its own, from what is said of it.
  subjects:
    Aerolume: [Aerolume]
    Ventalia: {keywords: [Ventalia], exclude: [regata]}  # A racing boat has that name too.
tokenizer: italian
