name: ravdess_ttest_fitness_selectors
dataset: {name: ravdess, on_bad_clip: stop, path: null}
labels: {rename: null, keep: all, drop: null}
audio: {rate: null, trim: true, trim_db: 40.0, normalize: peak, length: null}
augment: []
extractor: {name: sd_stats, cepstra: 13}
selectors:
- {name: ttest_fitness, fitness: network, partners: 16, epochs: 20, floor: 0.37, alpha: 0.05, start: 20, step: 10,
  patience: 10, inner_share: 0.2}
- {name: standardize}
classifier: {name: mlp, class_weight: none, units: 10, activation: tanh, alpha: 1.0, solver: lbfgs, max_iter: 200}
evaluation: {split: holdout, test: 0.15, validation: 0.15, seed: 0, repeats: 1, task: multiclass, fit_on: train,
  inner_folds: 5, shuffle_labels: false}
paper: {citation: '', accuracy: null, uar: null, protocol: null}
sweep:
  selectors:
  - [standardize]
  - - {name: f_test, k: 333}
    - standardize
  - - {name: f_score, k: 333}
    - standardize
  - - {name: ttest_fitness, fitness: network}
    - standardize
