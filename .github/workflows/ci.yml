name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"
  CARGO_INCREMENTAL: "0"

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt

      - name: Lint and run every test
        if: runner.os == 'Linux'
        run: .ci/run

      # The suites that drive the built app need Linux.
      - name: Build, run the UI's tests, and make one call
        if: runner.os != 'Linux'
        env:
          TASKWATCH_HOME: ${{ runner.temp }}/taskwatch
        run: |
          cargo build --locked --bins
          npm test --prefix ui
          target/debug/taskwatch server add sample --sample
          target/debug/taskwatch run sample backfill --args '{"rows": 10, "seconds": 1}'
          target/debug/taskwatch quit
