name: claims

on: [push, pull_request]

permissions:
  contents: read

jobs:
  prove:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - name: Install
        env:
          # A repository variable: the path or address from which pip installs your copy of evocert.
          EVOCERT_SOURCE: ${{ vars.EVOCERT_SOURCE }}
        run: python -m pip install pytest "${EVOCERT_SOURCE:?set this repository variable}"
      - name: Restore the certificates
        uses: actions/cache@v4
        with:
          path: report
          key: evocert-${{ github.run_id }}
          restore-keys: evocert-
      - name: Prove
        run: evocert prove paper.tex --baseline baseline.json --out report
      - name: Summarise
        if: ${{ !cancelled() && hashFiles('report/summary.md') != '' }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Test
        run: python -m pytest
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report
