# This workflow has never run: it has only been checked with actionlint.
# Nor have the tests run on macOS or Windows.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-latest, python: "3.14" }
          - { os: macos-latest, python: "3.13" }
          - { os: windows-latest, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}

      # The browser tests look for Chrome on the PATH, where only the Linux runner has it.
      - name: Find Chrome on macOS
        if: runner.os == 'macOS'
        run: |
          mkdir "$RUNNER_TEMP/bin"
          cat > "$RUNNER_TEMP/bin/chrome" <<'END'
          #!/bin/sh
          exec "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" "$@"
          END
          chmod +x "$RUNNER_TEMP/bin/chrome"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - name: Find Chrome on Windows
        if: runner.os == 'Windows'
        run: printf '%s\n' 'C:\Program Files\Google\Chrome\Application' >> "$GITHUB_PATH"

      - name: Test with make
        if: runner.os != 'Windows'
        run: make test PYTHON=python

      # Windows users seldom have make. This leaves out RLlib and moviepy, whose tests then skip.
      - name: Test with pip and pytest
        if: runner.os == 'Windows'
        env:
          OMP_NUM_THREADS: 1
          OPENBLAS_NUM_THREADS: 1
        run: |
          python -m pip install -c constraints.txt -e ".[dev]"
          python -m pytest -n auto --dist loadfile
