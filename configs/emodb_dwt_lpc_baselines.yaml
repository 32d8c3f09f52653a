# Sweep: wavelets with LPC and entropy, beside the LPC and MFCC baselines
dataset: emodb
extractor: dwt_lpc
selectors: [standardize]
classifier: {name: svm, kernel: cubic}
evaluation: {split: stratified, folds: 5, task: one_vs_rest}
sweep:
  - extractor: [[dwt_lpc, wavelet_entropy], {name: lpc, order: 50}]
  - extractor: [{name: mfcc, coefficients: 34}]
    selectors: [[{name: pca, components: 0.1}, standardize]]
    classifier: [{name: svm, kernel: linear}]
