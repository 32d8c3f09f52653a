# Sweep: six classifiers under each validation scheme
dataset: emodb
extractor: dwt_lpc
selectors: [standardize]
classifier: {name: svm, kernel: cubic}
evaluation: {split: stratified, folds: 5, task: one_vs_rest}
sweep:
  evaluation:
    - {split: stratified, folds: 5, task: one_vs_rest}
    - {split: stratified, folds: 10, task: one_vs_rest}
    - {split: holdout, test: 0.2, task: one_vs_rest}
    - {split: resubstitution, task: one_vs_rest}
  classifier: [{name: svm, kernel: cubic}, knn, logistic, kernel_naive_bayes, subspace_discriminant, mlp]
