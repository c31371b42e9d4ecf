#!/usr/bin/env bash
# From nothing to manifests and language-model text. Every step resumes, so run it again after any interruption.
set -euo pipefail

corpus=$(earnings-lhotse download europarl-asr download)
earnings-lhotse check "$corpus"

# The corpus's own segments, then whole speeches for streaming evaluation. Neither loads a model.
earnings-lhotse prepare-europarl "$corpus" data/europarl-asr
earnings-lhotse prepare-europarl "$corpus" data/europarl-asr -p test-spk-dep -p test-spk-indep --segment-by recording
earnings-lhotse europarl-text "$corpus" data/europarl-asr/lm_train.txt
