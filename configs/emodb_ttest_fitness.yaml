# T-test and fitness selection on EmoDB
dataset: emodb
audio: {trim: true, normalize: peak}
extractor: sd_stats
selectors:
  - {name: ttest_fitness, fitness: network}
  - standardize
classifier: {name: mlp, units: 10, activation: tanh, alpha: 1, max_iter: 200}
evaluation: {split: holdout, test: 0.15, validation: 0.15}
paper:
  citation: Abdulmohsin, Abdul Wahab and Abdul Hossen (2021)
  accuracy: 0.988
