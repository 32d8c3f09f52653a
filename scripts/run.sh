#!/usr/bin/env bash
# `serbench run`, from a clone with nothing installed.
set -euo pipefail
source "$(dirname "$0")/environment.sh"
use_environment
exec serbench run "$@"
