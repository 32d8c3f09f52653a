# Sweep: the ICA by PCA grid, with PCA on the normally distributed features
dataset: emodb
extractor: {name: opensmile, set: ComParE_2016}
selectors:
  - {name: variance, threshold: 1e-5, norm: l2}
  - standardize
  - {name: kruskal_wallis, alpha: 0.01}
  - name: union
    branches:
      - [minmax, {name: ica, components: 100}]
      - [normality, {name: pca, components: 70}]
classifier: {name: svm, kernel: rbf, C: 100}
evaluation: {split: stratified, folds: 10, seed: 0}
sweep:  # two grids, to leave out the cell with no features at all
  - selectors.ica.components: [0]
    selectors.pca.components: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
  - selectors.ica.components: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
    selectors.pca.components: [0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
