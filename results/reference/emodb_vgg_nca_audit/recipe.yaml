name: emodb_vgg_nca
dataset: {name: emodb, on_bad_clip: stop, path: null}
labels: {rename: null, keep: all, drop: null}
audio: {rate: null, trim: false, normalize: none, length: null}
augment: []
extractor: {name: vgg16, model: timm/vgg16.tv_in1k, revision: null, device: auto, pooling: all}
selectors:
- {name: standardize}
- {name: dense_head, units: 512, dropout: 0.2, epochs: 50, batch_size: 32, learning_rate: 0.001, device: auto}
- {name: standardize}
- {name: nca, sigma: 1.0, penalty: 1.0, step: 0.1, tol: 1.0e-05, max_iter: 200, threshold: 0.02}
classifier: {name: mlp, class_weight: none, units: 20, activation: sigmoid, alpha: 0.0, solver: lbfgs, max_iter: 1000}
evaluation: {split: holdout, test: 0.2, validation: 0.0, seed: 0, repeats: 1, task: auto, fit_on: train, inner_folds: 5,
  shuffle_labels: false}
paper: {citation: Robust Feature Selection-Based Speech Emotion Classification Using Deep Transfer Learning, accuracy: 0.943,
  uar: null, protocol: null}
