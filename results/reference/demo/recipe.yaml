name: demo
dataset: {name: demo, on_bad_clip: stop, speakers: 8, takes: 6, seed: 0}
labels: {rename: null, keep: all, drop: null}
audio: {rate: null, trim: false, normalize: none, length: null}
augment: []
extractor: {name: opensmile, set: eGeMAPSv02}
selectors:
- {name: standardize}
- {name: f_test, k: 30}
classifier: {name: svm, class_weight: none, kernel: rbf, C: 1.0, gamma: scale}
evaluation: {split: speaker, folds: 10, shuffle: true, seed: 0, repeats: 1, task: auto, fit_on: train, inner_folds: 5,
  shuffle_labels: false}
paper: {citation: '', accuracy: null, uar: null, protocol: null}
