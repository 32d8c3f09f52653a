# Mutual information and a 1-D CNN on TESS, CREMA-D and RAVDESS
dataset: [tess, cremad, ravdess]
audio: {rate: 16000, length: 2}
augment:
  - noise
  - [{name: stretch, rate: 0.7}, {name: pitch, semitones: 0.7}]
extractor: spectral
selectors:
  - standardize
  - {name: mutual_info, k: 120}
classifier: cnn1d
evaluation: {split: holdout, test: 0.15, validation: 0.15}
paper:
  citation: PeerJ Computer Science, cs-3180 (2025)
  accuracy: 0.6053
  protocol: {fit_on: all}
