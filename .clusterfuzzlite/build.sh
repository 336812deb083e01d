#!/bin/bash -eu
# Builds the fuzz targets into $OUT, for ClusterFuzzLite and for OSS-Fuzz.

# The image's compiler flags are meant for the project, and not for the tools.
tool() { env -u CFLAGS -u CXXFLAGS "$@"; }
tool python3 -m pip install uv
# If .python-version or requires-python rules out the image's Python, uv brings another.
uv venv "$WORK/venv"
export VIRTUAL_ENV="$WORK/venv"
export UV_CONSTRAINT=constraints.txt
tool uv pip install . pyinstaller
uv pip install --editable '.[suite]'

"$VIRTUAL_ENV/bin/fuzzloom" build -o "$OUT"
