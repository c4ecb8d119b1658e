# Sourced from the repository root. Makes .venv if it is missing, installs into it, and puts it first on PATH.
# EXTRAS names the extras to install, as in "[dev]".

if [ ! -d .venv ]; then
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python} ""; do
        if [ -z "$python" ]; then
            echo "error: Youju needs Python 3.11 or later. Install it, or name it in \$PYTHON." >&2
            exit 2
        fi
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    "$python" -m venv .venv || { rm -rf .venv; exit 2; }
fi

bin=$PWD/.venv/bin
[ -d "$bin" ] || bin=$PWD/.venv/Scripts
PATH=$bin:$PATH

# The stamp is written last, so an install that was cut short is done again.
stamp=".venv/installed${EXTRAS:-}"
wanted="$PWD $(cat pyproject.toml constraints.txt | cksum)"
if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
    echo "Installing into .venv; this takes a minute." >&2
    python -m pip install -qq --disable-pip-version-check -c constraints.txt -e ".${EXTRAS:-}"
    echo "$wanted" >"$stamp"
fi
# An editable install has no bytecode of its own, which slows every start where Python may not write it.
python -m compileall -q src
