# Cerchiello and Giudici (2012): sbDCM with the matrices C and G, on the paper's 4,096 words.
data:
  train: reuters-r52.train.jsonl.gz   # or: --set data.train=PATH
  test: reuters-r52.test.jsonl.gz
tokenizer: english
vocabulary: {max_terms: 4096}
model: dcm
compare:
  - model: {name: sbdcm, count: 1}    # the control: one topic
  - model: {name: sbdcm, topics: correlation, count: 5}
  - model: {name: sbdcm, topics: correlation, count: 11}
  - model: {name: sbdcm, topics: correlation, count: 17}
  - model: {name: sbdcm, topics: correlation, count: 23}
  - model: {name: sbdcm, topics: correlation, count: 46}
  - model: {name: sbdcm, topics: kruskal, count: 5}
  - model: {name: sbdcm, topics: kruskal, count: 11}
  - model: {name: sbdcm, topics: kruskal, count: 17}
  - model: {name: sbdcm, topics: kruskal, count: 23}
  - model: {name: sbdcm, topics: kruskal, count: 46}
metrics: [ind1, ind2, ind3]
