#!/usr/bin/env bash
# The tests, from a clone with nothing installed. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/environment.sh"
use_environment dev
cd "$root"
exec python -m pytest "$@"
