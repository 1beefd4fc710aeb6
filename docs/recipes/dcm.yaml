# Cerchiello and Giudici (2012): the seven classifiers by the three indexes. The model is fitted once.
data:
  train: reuters-r52.train.jsonl.gz   # or: --set data.train=PATH
  test: reuters-r52.test.jsonl.gz
tokenizer: english
model: dcm
classifier: normal
compare:
  - classifier: complement
  - classifier: mixed
  - classifier: cm
  - classifier: cn
  - classifier: mn
  - classifier: cmn
metrics: [ind1, ind2, ind3]
