#!/usr/bin/env bash
# From nothing to manifests and a review page. Every step resumes, so run it again after any interruption.
#
#   recipes/earnings/prepare.sh [earnings21|earnings22] [full|eval10|subset10]
set -euo pipefail
corpus=${1:-earnings21}
subset=${2:-full}

earnings-lhotse download "$corpus" download --subset "$subset"
earnings-lhotse prepare "download/$corpus" "data/$corpus" --subset "$subset" --include-tags
earnings-lhotse review "data/$corpus"
