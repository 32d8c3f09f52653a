# Sweep: four selectors side by side on SAVEE
dataset: savee
audio: {trim: true, normalize: peak}
extractor: sd_stats
selectors:
  - {name: ttest_fitness, fitness: network}
  - standardize
classifier: {name: mlp, units: 10, activation: tanh, alpha: 1, max_iter: 200}
evaluation: {split: holdout, test: 0.15, validation: 0.15}
sweep:
  selectors:  # k is the size of the paper's own subset
    - [standardize]
    - [{name: f_test, k: 270}, standardize]
    - [{name: f_score, k: 270}, standardize]
    - [{name: ttest_fitness, fitness: network}, standardize]
