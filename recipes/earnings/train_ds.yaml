# The train_ds section of a NeMo config, for the files that prepare.sh writes.
# Prepare with --text-form spoken --no-preserve-punctuation for models, such as Parakeet CTC, that know only letters.
train_ds:
  use_lhotse: true
  manifest_filepath: data/earnings21/earnings21_nemo_full.jsonl
  sample_rate: 16000
  batch_size: null
  batch_duration: 200
  max_duration: 30
  use_bucketing: true
  num_buckets: 10
  shuffle: true
  num_workers: 2
