#!/bin/bash -eu
# The image has Python 3.11 and ftllexengine needs 3.13, so `make setup` brings its own interpreter.
# The targets are pure Python or come as wheels: the image's sanitizer flags have nothing to compile.
env -u CFLAGS -u CXXFLAGS make setup
.venv/bin/fuzzloom build -o "$OUT"
