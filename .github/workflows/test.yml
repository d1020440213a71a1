name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0
  CARGO_PROFILE_DEV_DEBUG: false
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  linux:
    runs-on: ubuntu-24.04
    # The tests' packages have Debian's names and versions.
    container: rust:1.95.0-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/test --locked

  windows:
    runs-on: windows-2022
    timeout-minutes: 60
    env:
      GALLIUM_DRIVER: llvmpipe
      FEATURES: audio,gamepad,draco,meshopt,ktx2,dictionaries
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --locked --workspace --features "$FEATURES" --all-targets
      # The runner has only OpenGL 1.1. A program takes the opengl32.dll that lies beside it.
      - name: Install Mesa's llvmpipe
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download 24.3.4 --repo pal1000/mesa-dist-win --pattern 'mesa3d-*-release-msvc.7z' --output mesa.7z
          7z x mesa.7z "-o$RUNNER_TEMP/mesa" x64
          for folder in deps examples; do
            cp "$RUNNER_TEMP"/mesa/x64/{opengl32,libgallium_wgl,libglapi,dxil}.dll "target/debug/$folder"
          done
      # The other suites need xdotool, or Debian's fonts and encoders. ci/windows runs them under Wine.
      - name: Run the tests
        run: >-
          cargo test --locked --workspace --features "$FEATURES" --no-fail-fast --lib
          --test parity --test contract --test effects --test extended --test sprites --test scene
          --test window --test headless --test assets --test geometry --test stress --test painter
          --test storage --test compiled --test toolkit -- --skip a_spritefont_ --skip a_style_that_the_font_lacks
      - name: Play the arena
        run: cargo run --locked --features "$FEATURES" --example arena -- --frames 30
