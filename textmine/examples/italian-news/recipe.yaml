# Italian news in four sections. The texts and labels are model-written.
data:
  train: news.csv
tokenizer: italian
model: svm
compare:
  - {model: llda}
evaluate: {rounds: 10}
