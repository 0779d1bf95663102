# Builds the packages for each system, and runs the main job with each of them.
name: Packages

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: ["packaging/**", "pyproject.toml", ".github/workflows/packages.yml"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu that Qt runs on, because the folder needs the glibc that it was built with, or a newer one.
        os: [windows-latest, macos-latest, ubuntu-22.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # pip clones this checkout
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install what the window needs
        if: runner.os == 'Linux'
        working-directory: packaging
        run: |
          python -c "import bootstrap; bootstrap.install_system_packages(testing=True)"
          sudo apt-get update -qq
          sudo apt-get install -y -qq xdotool desktop-file-utils
          desktop-file-validate linux/gaitstudio.desktop
      - name: Install the build tools
        run: python -m pip install -r packaging/requirements-build.txt
      - name: Build each package and run the main job with it
        run: python packaging/check_packages.py
      - name: Pack the folder
        # Packed here, because an artifact keeps neither links nor the right to execute.
        working-directory: dist
        run: |
          name="GaitStudio-$RUNNER_OS-$RUNNER_ARCH"
          case "$RUNNER_OS" in
            Windows) python -m zipfile --create "$name.zip" GaitStudio ;;
            macOS) ditto -c -k --keepParent "Gait Studio.app" "$name.zip" ;;
            *) tar -czf "$name.tar.gz" GaitStudio ;;
          esac
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: GaitStudio-${{ runner.os }}
          path: |
            dist/*.zip
            dist/*.tar.gz
            dist/*.whl
            dist/*.png
