name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"
  CARGO_INCREMENTAL: "0"

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchains
      - run: .ci/run

  macos-and-windows:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      # The tests compare fixtures byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchains
      - if: runner.os == 'macOS'
        run: brew install redis
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - name: Check that the page is embedded, and run the host's other unit tests
        if: ${{ !cancelled() }}
        run: scripts/test --bin taskwatch-host
      - name: Run the engine's tests
        if: ${{ !cancelled() }}
        run: scripts/test --lib --test engine
      - name: Run the command line's tests
        if: ${{ !cancelled() }}
        run: scripts/test --test cli

  packages:
    if: github.ref_type == 'tag'
    strategy:
      fail-fast: false
      matrix:
        # A Linux program needs a C library no older than the one that it was built with.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchains
      - run: scripts/package
      - if: runner.os == 'Linux'
        run: scripts/package --no-build --rpm
      - uses: actions/upload-artifact@v4
        with:
          name: taskwatch-${{ runner.os }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/rpm/*.rpm
            target/release/bundle/dmg/*.dmg
            target/release/bundle/nsis/*.exe
