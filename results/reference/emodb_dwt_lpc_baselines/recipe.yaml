name: emodb_dwt_lpc_baselines
dataset: {name: emodb, on_bad_clip: stop, path: null}
labels: {rename: null, keep: all, drop: null}
audio: {rate: null, trim: false, normalize: none, length: null}
augment: []
extractor: {name: dwt_lpc, wavelet: db1, levels: 5, transform: dwt, frames: 5, order: 12}
selectors:
- {name: standardize}
classifier: {name: svm, class_weight: none, kernel: cubic, C: 1.0, gamma: scale}
evaluation: {split: stratified, folds: 5, shuffle: true, seed: 0, repeats: 1, task: one_vs_rest, fit_on: train,
  inner_folds: 5, shuffle_labels: false}
paper: {citation: '', accuracy: null, uar: null, protocol: null}
sweep:
- extractor:
  - [dwt_lpc, wavelet_entropy]
  - {name: lpc, order: 50}
- extractor:
  - {name: mfcc, coefficients: 34}
  selectors:
  - - {name: pca, components: 0.1}
    - standardize
  classifier:
  - {name: svm, kernel: linear}
