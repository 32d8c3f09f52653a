# PCA and ICA fusion on RAVDESS
dataset: ravdess
extractor: {name: opensmile, set: ComParE_2016}
selectors:
  - {name: variance, threshold: 1e-5, norm: l2}
  - standardize
  - {name: kruskal_wallis, alpha: 0.01}
  - name: union
    branches:
      - [minmax, {name: ica, components: 100}]
      - [normality, {name: pca, components: 50}]
classifier: {name: svm, kernel: rbf, C: 100}
evaluation: {split: stratified, folds: 10, seed: 0}
paper:
  citation: Kingeski, Henning and Paterno, Sensors 24, 5704 (2024)
  accuracy: 0.599
  protocol: {fit_on: all, shuffle: false}
