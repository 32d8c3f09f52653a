name: emodb_ttest_fitness
dataset: {name: emodb, on_bad_clip: stop, path: null}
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
paper: {citation: 'Abdulmohsin, Abdul Wahab and Abdul Hossen (2021)', accuracy: 0.988, uar: null, protocol: null}
