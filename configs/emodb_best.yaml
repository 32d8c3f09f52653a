# The best method on EmoDB, one speaker out
dataset: emodb
audio: {trim: true}
extractor: {name: speech_embedding, model: openai/whisper-small, layers: all, pooling: mean_sd}
selectors: [standardize]
classifier: {name: ridge, class_weight: balanced}
tune:
  classifier.alpha: [1000, 3000, 10000, 30000]
evaluation: {split: speaker, folds: all}
