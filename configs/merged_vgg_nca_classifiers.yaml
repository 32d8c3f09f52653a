# Sweep: both classifiers of the VGG paper on each of its corpora
dataset: emodb
labels: shared
audio: {rate: 16000}
extractor: {name: vgg16, pooling: all}
selectors: [standardize, dense_head, standardize, nca]
classifier: {name: mlp, units: 20, activation: sigmoid}
evaluation: {split: holdout, test: 0.2}
sweep:
  dataset: [emodb, tess, [tess, emodb]]
  classifier: [{name: mlp, units: 20, activation: sigmoid}, {name: svm, kernel: linear}]
