name: emodb_pca_ica
dataset: {name: emodb, on_bad_clip: stop, path: null}
labels: {rename: null, keep: all, drop: null}
audio: {rate: null, trim: false, normalize: none, length: null}
augment: []
extractor: {name: opensmile, set: ComParE_2016}
selectors:
- {name: variance, threshold: 1.0e-05, norm: l2}
- {name: standardize}
- {name: kruskal_wallis, alpha: 0.01}
- name: union
  branches:
  - - {name: minmax}
    - {name: ica, components: 100, tol: 0.0001, max_iter: 500}
  - - {name: normality, keep: normal}
    - {name: pca, components: 70, whiten: false}
classifier: {name: svm, class_weight: none, kernel: rbf, C: 100.0, gamma: scale}
evaluation: {split: stratified, folds: 10, shuffle: true, seed: 0, repeats: 1, task: auto, fit_on: train, inner_folds: 5,
  shuffle_labels: false}
paper:
  citation: Kingeski, Henning and Paterno, Sensors 24, 5704 (2024)
  accuracy: 0.843
  uar: null
  protocol: {fit_on: all, shuffle: false}
