# VGG16 features, a dense head and NCA on EmoDB
dataset: emodb
extractor: {name: vgg16, pooling: all}
selectors: [standardize, dense_head, standardize, nca]
classifier: {name: mlp, units: 20, activation: sigmoid}
evaluation: {split: holdout, test: 0.2}
paper:
  citation: Robust Feature Selection-Based Speech Emotion Classification Using Deep Transfer Learning
  accuracy: 0.943
