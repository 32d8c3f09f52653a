# Sweep: the normality split and the Kruskal-Wallis test, each on and off, on SAVEE (leaky, as published)
dataset: savee
extractor: {name: opensmile, set: ComParE_2016}
selectors:
  - {name: variance, threshold: 1e-5, norm: l2}
  - standardize
  - {name: kruskal_wallis, alpha: 0.01}
  - name: union
    branches:
      - [minmax, {name: ica, components: 60}]
      - [normality, {name: pca, components: 50}]
classifier: {name: svm, kernel: rbf, C: 100}
evaluation: {split: stratified, folds: 10, shuffle: false, fit_on: all}
sweep:
  selectors.kruskal_wallis.alpha: [0.01, 1]  # 1 keeps every feature
  selectors.union.branches.1:
    - [normality, {name: pca, components: 50}]
    - [{name: pca, components: 50}]
