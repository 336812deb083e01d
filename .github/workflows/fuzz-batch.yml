name: Nightly batch fuzzing
on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
permissions:
  contents: read
  actions: read
  security-events: write
jobs:
  fuzz:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        sanitizer: [address]
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        id: build
        with:
          language: python
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ matrix.sanitizer }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: python
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ matrix.sanitizer }}
          mode: batch
          fuzz-seconds: 14400
          output-sarif: true
      - uses: github/codeql-action/upload-sarif@v4
        if: always() && steps.build.outcome == 'success'
        continue-on-error: true # where code scanning is off. A crash has failed the step above
        with:
          sarif_file: cifuzz-sarif/results.sarif
          checkout_path: cifuzz-sarif
          category: fuzz-batch-${{ matrix.sanitizer }}
