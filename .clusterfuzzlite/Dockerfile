FROM gcr.io/oss-fuzz-base/base-builder-python
COPY . $SRC/fuzzloom
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/fuzzloom
