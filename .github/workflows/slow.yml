name: Slow tests

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      # The tests that trace network connections are skipped without it.
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq strace
      - run: make test-slow

  # macos-15 is Apple silicon, so the bundle runs on Apple's own Core ML runtime.
  core-ml:
    runs-on: macos-15
    timeout-minutes: 60
    env:
      BUNDLE: artifacts/projects/starter/current/bundle
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make run
      # Build elsewhere, so that `verify` sees the bundle as it was released.
      - run: swift test --package-path "$BUNDLE" --scratch-path "$RUNNER_TEMP/swift"
      - run: .venv/bin/pocketmt verify "$BUNDLE"
