# Sweep: the paper's thresholds and K on the merged corpora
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
sweep:
  selectors.1:
    - {name: correlation, threshold: 0.02}
    - {name: correlation, threshold: 0.05}
    - {name: correlation, threshold: 0.1}
    - {name: correlation, threshold: 0.2}
    - {name: mutual_info, k: 50}
    - {name: mutual_info, k: 80}
    - {name: mutual_info, k: 100}
    - {name: mutual_info, k: 120}
    - {name: mutual_info, k: 150}
    - cfs
    - {name: rfe, k: 120}
