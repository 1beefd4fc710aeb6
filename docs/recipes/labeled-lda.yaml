# The experiment of Bai and Wang, "News Classifications with Labeled LDA" (KDIR 2015).
data:
  train: sogou.train.jsonl.gz   # or: --set data.train=PATH
tokenizer: chinese
model: llda
classifier: llda-c
compare:
  - {model: llda, classifier: sllda-c}
  - {model: svm}
  # The two classifiers exactly as the paper defines them:
  - {model: llda, classifier: {name: llda-c, inference: gibbs}}
  - {model: llda, classifier: {name: sllda-c, count: distinct}}
evaluate:
  rounds: 10
  test_share: 0.2
  sizes: [100, 200, 300, 500, 1000, 2000, 3000, 4000, 5000]
metrics: [accuracy, precision, recall, averaged-f1, pooled-f1]
