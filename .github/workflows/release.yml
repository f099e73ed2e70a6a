# Tests rgs on each platform and builds its binary and wheel. A version tag also drafts a release
# that holds them. Nothing is sent to PyPI.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04 }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm }
          - { platform: macos-aarch64, runner: macos-15 }
          - { platform: macos-x86_64, runner: macos-15-intel }
          - { platform: windows-x86_64, runner: windows-2022 }
    env:
      RGS_OFFLINE: "1"
      # So that the binary runs where Visual C++'s runtime is not installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      # Set for the tests too, or maturin's own choice would build everything again.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the tools
        run: |
          rustup toolchain install 1.95.0 --profile minimal
          rustup default 1.95.0
          python -m pip install -r .ci/requirements.txt -r tests/jupyter/requirements.txt
      - name: Run the tests
        run: cargo test --release --locked
      - name: Build and try the wheel
        run: .ci/wheel dist
      - name: Test the wheel's Jupyter kernel
        run: |
          python -m pip install --no-index target/wheels/*.whl
          python -m pytest tests/jupyter
      - name: Hold the version to the tag
        if: github.ref_type == 'tag'
        run: test "$(rgs --version)" = "rgs ${GITHUB_REF_NAME#v}"
      - name: Pack the wheel's binary
        env:
          NAME: rgs-${{ matrix.platform }}
        run: |
          mkdir dist "$NAME"
          cp target/wheels/*.whl dist
          python -m zipfile -e dist/*.whl unpacked
          cp unpacked/*.data/scripts/rgs* LICENSE datasets/LICENSE-* "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile -c "dist/$NAME.zip" "$NAME"
          else
            chmod +x "$NAME/rgs"
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." -- *
