# Cerchiello and Giudici (2012): sbDCM with a topic for each class of the reputation ontology.
# It runs on the demo's model-written press items, which have no labels.
data:
  unlabelled: ../../textmine/examples/italian-reputation/press.csv
ontology: reputation
tokenizer: italian
model: {name: sbdcm, topics: ontology}
