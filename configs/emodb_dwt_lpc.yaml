# Wavelets with LPC on EmoDB, each emotion against the rest
dataset: emodb
extractor: dwt_lpc
selectors: [standardize]
classifier: {name: svm, kernel: cubic}
evaluation: {split: stratified, folds: 5, task: one_vs_rest}
paper:
  citation: Daqrouq et al. (2024)
  accuracy: 0.8982
