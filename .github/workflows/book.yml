name: book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      SUBSETLAB_CACHE: ${{ github.workspace }}/../datasets
      SUBSETLAB_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      SUBSETLAB_CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make report
      - name: Download the datasets, so that their tests do not skip
        continue-on-error: true # a dead address must not keep the book from being published
        run: .venv/bin/python -c "from subsetlab.datasets import DATASETS, load; [load(name).X.shape for name in DATASETS]"
      - name: Install LaTeX, so that the tests compile what `subsetlab compare` writes
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends texlive-latex-recommended
      - run: make test
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
