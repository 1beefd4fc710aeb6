# Chinese news in four sections. The texts and labels are model-written.
data:
  train: news.csv
tokenizer: chinese
model: llda
compare:
  - {model: llda, classifier: sllda-c}
  - {model: svm}
evaluate: {rounds: 10, sizes: [20, 40]}
