name: merged_filter_wrapper
dataset:
- {name: tess, on_bad_clip: stop, path: null}
- {name: cremad, on_bad_clip: stop, path: null}
- {name: ravdess, on_bad_clip: stop, path: null}
labels: {rename: null, keep: all, drop: null}
audio: {rate: 16000, trim: false, normalize: none, length: 2.0}
augment:
- {name: noise, level: 0.035, seed: 0}
- - {name: stretch, rate: 0.7}
  - {name: pitch, semitones: 0.7}
extractor: {name: spectral, mfcc: 20}
selectors:
- {name: standardize}
- {name: mutual_info, k: 120, neighbors: 3}
classifier: {name: cnn1d, class_weight: none, epochs: 50, batch_size: 64, learning_rate: 0.001, device: auto}
evaluation: {split: holdout, test: 0.15, validation: 0.15, seed: 0, repeats: 1, task: auto, fit_on: train, inner_folds: 5,
  shuffle_labels: false}
paper:
  citation: PeerJ Computer Science, cs-3180 (2025)
  accuracy: 0.6053
  uar: null
  protocol: {fit_on: all}
