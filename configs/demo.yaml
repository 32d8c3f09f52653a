# A quick run on a synthetic corpus, offline
dataset: demo
extractor: {name: opensmile, set: eGeMAPSv02}
selectors:
  - standardize
  - {name: f_test, k: 30}
classifier: svm
