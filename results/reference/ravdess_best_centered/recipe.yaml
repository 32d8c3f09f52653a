name: ravdess_best_centered
dataset: {name: ravdess, on_bad_clip: stop, path: null}
labels: {rename: null, keep: all, drop: null}
audio: {rate: null, trim: true, trim_db: 40.0, normalize: none, length: null}
augment: []
extractor: {name: speech_embedding, model: openai/whisper-small, revision: null, device: auto, layers: all, pooling: mean_sd}
selectors:
- {name: speaker_center}
- {name: standardize}
classifier: {name: ridge, class_weight: balanced, alpha: 1.0}
evaluation:
  split: speaker
  folds:
  - - '01'
    - '11'
    - '20'
    - '21'
  - - '04'
    - '10'
    - '12'
    - '14'
  - - '08'
    - '09'
    - '19'
    - '23'
  - - '03'
    - '05'
    - '07'
    - '24'
  - - '02'
    - '15'
    - '16'
    - '18'
  - - '06'
    - '13'
    - '17'
    - '22'
  shuffle: true
  seed: 0
  repeats: 1
  task: multiclass
  fit_on: train
  inner_folds: 5
  shuffle_labels: false
paper: {citation: '', accuracy: null, uar: null, protocol: null}
tune:
  classifier.alpha: [1000, 3000, 10000, 30000]
