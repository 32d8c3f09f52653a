# Sweep: six classifiers by five feature sets
dataset: emodb
extractor: dwt_lpc
selectors: [standardize]
classifier: {name: svm, kernel: cubic}
evaluation: {split: stratified, folds: 5, task: one_vs_rest}
sweep:
  extractor: [dwt_lpc, formants, wavelet_entropy, [dwt_lpc, formants], [dwt_lpc, wavelet_entropy]]
  classifier: [{name: svm, kernel: cubic}, knn, logistic, kernel_naive_bayes, subspace_discriminant, mlp]
