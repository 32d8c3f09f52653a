#!/usr/bin/env bash
# Regenerate the five papers' tables for the corpora that are present. See --help.
set -euo pipefail
source "$(dirname "$0")/environment.sh"
use_environment
exec python "$root/scripts/reproduce.py" "$@"
