# Sourced by ./scripts/demo and ./scripts/test: moves to the checkout and defines `use_environment`.

cd "$(dirname "$0")/.."

find_python() {
    for python in "${PYTHON:-python3}" python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    echo "Error: catalogist needs Python 3.11 or newer. Install it, or name it in PYTHON." >&2
    return 1
}

# Puts .venv on PATH, after installing the requirement $1 (such as ".[dev]") there.
# The install is repeated only when pyproject.toml has changed or the checkout has moved.
use_environment() {
    if [ "$(cat .venv/checkout 2>/dev/null)" != "$(pwd -P)" ] || ! .venv/bin/python -c '' 2>/dev/null; then
        python=$(find_python)
        "$python" -m venv --clear .venv
        pwd -P >.venv/checkout
    fi
    installed=".venv/installed-$(echo "$1" | tr -cd a-z)"
    if ! cmp -s pyproject.toml "$installed"; then
        echo "Installing catalogist and its libraries into .venv; this takes a minute or two." >&2
        .venv/bin/python -m pip install --quiet --disable-pip-version-check --editable "$1" </dev/null
        cp pyproject.toml "$installed"
    fi
    PATH="$PWD/.venv/bin:$PATH"
    export PATH
}
