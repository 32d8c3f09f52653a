name: emodb_compare_svm
dataset: {name: emodb, on_bad_clip: stop, path: null}
labels: {rename: null, keep: all, drop: null}
audio: {rate: null, trim: false, normalize: none, length: null}
augment: []
extractor: {name: opensmile, set: ComParE_2016}
selectors:
- {name: standardize}
classifier: {name: svm, class_weight: none, kernel: rbf, C: 1.0, gamma: scale}
evaluation: {split: speaker, folds: all, shuffle: true, seed: 0, repeats: 1, task: multiclass, fit_on: train, inner_folds: 5,
  shuffle_labels: false}
paper: {citation: '', accuracy: null, uar: null, protocol: null}
