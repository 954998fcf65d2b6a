# Builds and tests every artifact. For a tag such as v0.1.0, it then publishes them.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"
  MACOSX_DEPLOYMENT_TARGET: "11.0"

jobs:
  sdist:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: python -m pip install --requirement requirements/install.txt
      - run: python -m maturin sdist --out dist
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: ls "dist/fullpass-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@v6
        with:
          name: package-sdist
          path: dist
          if-no-files-found: error

  # Nothing is cross-compiled: each artifact is tested where it is built, and the C code in aws-lc,
  # zstd and mimalloc gets a current compiler.
  build:
    name: ${{ matrix.target }}
    needs: sdist
    strategy:
      fail-fast: false
      matrix:
        include:
          - target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            image: quay.io/pypa/manylinux_2_28_x86_64
          - target: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
            image: quay.io/pypa/manylinux_2_28_aarch64
          - target: x86_64-apple-darwin
            runner: macos-15-intel
          - target: aarch64-apple-darwin
            runner: macos-15
          - target: x86_64-pc-windows-msvc
            runner: windows-2025
          - target: aarch64-pc-windows-msvc
            runner: windows-11-arm
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
      BINARY: fullpass${{ contains(matrix.target, 'windows') && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        if: ${{ !matrix.image }}
        with:
          python-version: "3.13"
      - name: Set up the manylinux image
        if: matrix.image
        run: |
          curl --proto '=https' --tlsv1.2 --fail --silent --show-error https://sh.rustup.rs |
            sh -s -- -y --default-toolchain none
          printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp313-cp313/bin >> "$GITHUB_PATH"
          git config --global --add safe.directory "$PWD"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --target "$TARGET" --profile minimal --no-self-update
      - run: python -m pip install --requirement requirements/install.txt
      - name: Build the wheel
        run: >-
          python -m maturin build --release --target "$TARGET" --out dist
          --compatibility ${{ matrix.image && 'manylinux_2_28' || 'pypi' }}
      - name: Build the binary
        env:
          # So that it runs where Visual C++'s runtime is not installed.
          RUSTFLAGS: ${{ runner.os == 'Windows' && '-C target-feature=+crt-static' || '' }}
        run: cargo build --release --locked --target "$TARGET" --package fullpass
      - name: Run the main job with both, and check the wheel's size
        run: >-
          python -m pytest tests/install/test_wheel.py tests/install/test_binary.py
          --wheel="$(echo dist/*.whl)" --binary="target/$TARGET/release/$BINARY"
      - name: Check that saved transforms give the same bits here
        run: cargo test --locked --package fullpass --no-default-features --test saved_formats
      - name: Pack the binary
        run: |
          mkdir "fullpass-$TARGET" archives
          cp "target/$TARGET/release/$BINARY" LICENSE "fullpass-$TARGET"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "archives/fullpass-$TARGET.zip" "fullpass-$TARGET"
          else
            tar -czf "archives/fullpass-$TARGET.tar.gz" "fullpass-$TARGET"
          fi
      - uses: actions/upload-artifact@v6
        with:
          name: package-${{ matrix.target }}
          path: dist
          if-no-files-found: error
      - uses: actions/upload-artifact@v6
        with:
          name: binary-${{ matrix.target }}
          path: archives
          if-no-files-found: error

  # The ways of installing from source, the oldest and newest Python, and the large libraries.
  install:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        id: oldest
        with:
          python-version: "3.10"
      - uses: actions/setup-python@v6
        id: newest
        with:
          python-version: "3.x"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - uses: actions/download-artifact@v7
        with:
          pattern: package-*
          path: dist
          merge-multiple: true
      - env:
          OLDEST_PYTHON: ${{ steps.oldest.outputs.python-path }}
          NEWEST_PYTHON: ${{ steps.newest.outputs.python-path }}
        run: make test-install WHEEL="$(echo dist/*manylinux*x86_64.whl)" SDIST="$(echo dist/*.tar.gz)"

  # The two jobs that may write run none of the repository's code.
  pypi:
    if: github.event_name == 'push'
    needs: install
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: package-*
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1

  binaries:
    needs: pypi
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: binary-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum fullpass-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes fullpass-* SHA256SUMS
