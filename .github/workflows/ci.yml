name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    name: ${{ matrix.cpu }}
    runs-on: ${{ matrix.runner }}
    container: debian:12 # The scripts name Debian 12's packages.
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - cpu: x86-64
            runner: ubuntu-24.04
            checks: "" # All of them.
          - cpu: AArch64
            runner: ubuntu-24.04-arm
            # The rest need an x86 host, or give the same verdict on any.
            checks: tests sanitizers fuzz examples litert python threads package
    steps:
      - name: Install what the actions need
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends bzip2 ca-certificates git
          git config --global --add safe.directory '*'
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run the checks
        run: .ci/run ${{ matrix.checks }}
