name: emodb_dwt_lpc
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
paper: {citation: Daqrouq et al. (2024), accuracy: 0.8982, uar: null, protocol: null}
