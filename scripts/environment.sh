# Sourced by the other scripts. Makes .venv in the clone when it is missing or out of date, and puts it on PATH.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# use_environment [EXTRAS], as in: use_environment dev,dask
use_environment() {
    local venv="$root/.venv" stamp
    stamp="$venv/.installed-${1:-core}"
    if [ ! -x "$venv/bin/python" ]; then
        local python
        for python in "${PYTHON:-python3}" python3.13 python3.12 python3.11 ""; do
            "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null && break
        done
        [ -n "$python" ] || { echo "error: serbench needs Python 3.11, 3.12 or 3.13. Set PYTHON to one." >&2; exit 2; }
        "$python" -m venv "$venv" || { rm -rf "$venv"; exit 2; }
    fi
    if ! cmp -s "$root/pyproject.toml" "$stamp"; then
        echo "Installing serbench into $venv. This takes a minute, once." >&2
        "$venv/bin/python" -m pip install --quiet --prefer-binary --editable "$root${1:+[$1]}" >&2
        cp "$root/pyproject.toml" "$stamp"
    fi
    export PATH="$venv/bin:$PATH"
}
