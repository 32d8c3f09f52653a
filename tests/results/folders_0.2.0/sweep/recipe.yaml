name: tiny
dataset: {name: demo, on_bad_clip: stop, speakers: 3, takes: 2, seed: 0}
labels:
  rename: null
  keep: [anger, neutral, sadness]
  drop: null
audio: {rate: null, trim: false, normalize: none, length: null}
augment: []
extractor: {name: mfcc, coefficients: 3}
selectors:
- {name: standardize}
- {name: f_test, k: 4}
classifier: {name: ridge, class_weight: none, alpha: 1.0}
evaluation: {split: speaker, folds: 10, shuffle: true, seed: 0, repeats: 1, task: multiclass, fit_on: train, inner_folds: 5,
  shuffle_labels: false}
paper: {citation: '', accuracy: null, uar: null, protocol: null}
sweep:
  selectors.f_test.k: [1, 4]
