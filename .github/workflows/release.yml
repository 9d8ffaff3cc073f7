name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Compare the tag with the version
        run: |
          wanted="v$(node -p 'require("./package.json").version')"
          [ "$GITHUB_REF_NAME" = "$wanted" ] || { echo "package.json asks for the tag $wanted." >&2; exit 1; }
      # Before the key is on the disk, since installing runs the dependencies' scripts.
      - run: npm ci
      - name: Build and sign
        env:
          KEY: ${{ secrets.RELEASE_KEY }}
          RELEASE_KEY_FILE: ${{ runner.temp }}/release-key
          RELEASE_NEXT_KEYS: ${{ vars.RELEASE_NEXT_KEYS }}
        run: |
          [ -n "$KEY" ] || { echo "Put the private Ed25519 key in the secret RELEASE_KEY." >&2; exit 1; }
          trap 'rm -f "$RELEASE_KEY_FILE"' EXIT
          (umask 077 && printf '%s\n' "$KEY" | tr -d '\r' >"$RELEASE_KEY_FILE")
          env -u KEY npm run release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
          compression-level: 0

  # Each executable runs on its own platform before any is published.
  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, file: cst-ptc-linux-x64 }
          - { os: ubuntu-24.04, file: cst-ptc-linux-x64-musl }
          - { os: ubuntu-24.04-arm, file: cst-ptc-linux-arm64 }
          - { os: ubuntu-24.04-arm, file: cst-ptc-linux-arm64-musl }
          - { os: macos-15, file: cst-ptc-darwin-arm64 }
          - { os: macos-15-intel, file: cst-ptc-darwin-x64 }
          - { os: windows-2025, file: cst-ptc-windows-x64.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    env:
      FILE: ${{ matrix.file }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - run: gunzip "release/$FILE.gz" && chmod +x "release/$FILE"
      - if: ${{ !endsWith(matrix.file, 'musl') }}
        run: .ci/smoke "$PWD/release/$FILE"
      - if: ${{ endsWith(matrix.file, 'musl') }}
        run: |
          docker run --rm --env FILE --volume "$PWD:/checkout:ro" alpine:3 \
            sh -c 'apk add bash git libstdc++ && /checkout/.ci/smoke "/checkout/release/$FILE"'

  publish:
    needs: [ci, try]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - run: sha256sum --check SHA256SUMS
        working-directory: release
      - run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
