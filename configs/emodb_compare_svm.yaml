# A plain baseline: all ComParE features and an SVM, one speaker out
dataset: emodb
extractor: {name: opensmile, set: ComParE_2016}
selectors: [standardize]
classifier: {name: svm, kernel: rbf, C: 1}
evaluation: {split: speaker, folds: all}
