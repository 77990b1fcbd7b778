# Builds, tests and seals a release from a tag. docs/development.md says which secrets it needs.
name: release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"
  CARGO_INCREMENTAL: "0"

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: ubuntu-24.04, target: x86_64-pc-windows-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: The tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid refseal | sed 's/.*@//')"
      - if: contains(matrix.target, 'windows')
        run: sudo apt-get update && sudo apt-get install -y g++-mingw-w64-x86-64-posix
      - run: dist/build "$TARGET"
      - if: contains(matrix.target, 'linux')
        name: Run it in an empty root, and from its wheel
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          dist/test "$TARGET"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: target/dist/refseal-*

  page:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 22, package-manager-cache: false }
      - run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
          apt-get update
          apt-get install -y clang-19 llvm-19 wasi-libc libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 libclang-rt-19-dev-wasm32
          npm ci --ignore-scripts --prefix web
          web/build
      - uses: actions/upload-artifact@v7
        with:
          name: page
          path: target/dist/refseal.html

  # The end-to-end tests drive the very program that is released.
  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, system: linux }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, system: linux }
          - { runner: windows-2025, target: x86_64-pc-windows-gnu, system: windows }
          - { runner: macos-15, target: aarch64-apple-darwin, system: macos }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      SYSTEM: ${{ matrix.system }}
      # Git's shell makes real symlinks, and leaves arguments that look like paths alone.
      MSYS: winsymlinks:nativestrict
      MSYS2_ARG_CONV_EXCL: "*"
    steps:
      - run: git config --global core.symlinks true
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: matrix.system == 'macos'
        name: The tests' scripts use GNU's tools
        run: |
          brew install coreutils gnu-sed gnu-tar
          for name in coreutils gnu-sed gnu-tar; do echo "$(brew --prefix "$name")/libexec/gnubin"; done >> "$GITHUB_PATH"
      - uses: actions/download-artifact@v8
        with: { name: "${{ matrix.target }}", path: target/dist }
      - run: |
          (cd target/dist && if [ "$SYSTEM" = windows ]; then unzip -q ./*.zip; else tar -xzf ./*.tar.gz; fi)
          export REFSEAL_PROGRAM="$GITHUB_WORKSPACE/target/dist/refseal-${GITHUB_REF_NAME#v}-$TARGET/refseal"
          read -ra skipped <<< "$(tests/skipped "$SYSTEM")"
          cargo test --locked --workspace --no-fail-fast -- "${skipped[@]}"

  publish:
    needs: [test, page]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: { path: release, merge-multiple: true }
      - name: Seal the release with its own program
        env:
          SIGNING_KEY: ${{ secrets.SIGNING_KEY }}
          PUBLIC_KEY: ${{ vars.PUBLIC_KEY }}
        run: |
          base=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME/
          tar -xzf release/*-x86_64-unknown-linux-gnu.tar.gz --strip-components 1
          printenv SIGNING_KEY | ./refseal seal release --base "$base" --key /dev/stdin \
            --bytes-only '*.zip' --bytes-only '*.tar.gz' --bytes-only '*.whl'
          ./refseal verify release --base "$base" --trust "$PUBLIC_KEY"
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
