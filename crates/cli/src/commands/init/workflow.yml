# Set the repository variable INCISOR_GIT_URL to the git URL of incisor's source, and INCISOR_GIT_REV
# to the commit or tag to build. Without it, the default branch is built whenever it has moved.
name: @NAME

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash
    working-directory: @ROOT

jobs:
  mutate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Find the commit of incisor
        id: source
        env:
          URL: ${{ vars.INCISOR_GIT_URL }}
          REV: ${{ vars.INCISOR_GIT_REV || 'HEAD' }}
        run: |
          : "${URL:?Set the repository variable INCISOR_GIT_URL to the git URL of incisor}"
          commit=$(git ls-remote "$URL" "$REV" "$REV^{}" | tail -n 1 | cut -f 1)
          echo "commit=${commit:-$REV}" >> "$GITHUB_OUTPUT"
      - uses: actions/cache/restore@v4
        id: binary
        with:
          path: ~/.cargo/bin/incisor
          key: incisor-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.commit }}
      - name: Build incisor, once for each commit
        if: steps.binary.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.INCISOR_GIT_URL }}
          COMMIT: ${{ steps.source.outputs.commit }}
          RUSTUP_HOME: ${{ runner.temp }}/rustup
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable install --locked --git "$URL" --rev "$COMMIT" incisor
      - uses: actions/cache/save@v4
        if: steps.binary.outputs.cache-hit != 'true'
        with:
          path: ~/.cargo/bin/incisor
          key: ${{ steps.binary.outputs.cache-primary-key }}
      # @INSTALL
      - name: Restore the verdicts of the last run
        uses: actions/cache/restore@v4
        id: journal
        with:
          path: @VERDICTS
          key: journal-${{ github.workflow }}.${{ github.run_id }}.${{ github.run_attempt }}
          restore-keys: journal-${{ github.workflow }}.
      - name: Audit the dependencies, against a download of OSV that tells it nothing about them
        run: |
          for ecosystem in npm PyPI crates.io; do
            curl --fail --silent --show-error --retry 5 --retry-all-errors --create-dirs \
              --output "$RUNNER_TEMP/osv/$ecosystem/all.zip" \
              "https://osv-vulnerabilities.storage.googleapis.com/$ecosystem/all.zip"
          done
          if [ -n "$GITHUB_BASE_REF" ]; then
            set -- --since "origin/$GITHUB_BASE_REF" --policy-from "origin/$GITHUB_BASE_REF"
          fi
          incisor scan --detector dependencies --advisories "$RUNNER_TEMP/osv" "$@" || status=$?
          if [ "${status:-0}" = 3 ] && grep -Eq '"state": *"not-' .incisor/scan.json; then
            echo "::warning::No dependency was audited, as none is pinned. Commit a lockfile."
            rm .incisor/scan.json
            status=0
          fi
          exit "${status:-0}"
      - name: Gate the changed lines, by the rules of the base branch
        if: ${{ !cancelled() && steps.journal.outcome == 'success' && github.event_name == 'pull_request' }}
        run: |
          base=origin/$GITHUB_BASE_REF
          incisor mutate --since "$base" --policy-from "$base" || status=$?
          # The pull request that brings incisor in finds no other gate on its base branch.
          if [ -n "$(git ls-tree "$base" incisor.toml mutation-floors.json)" ]; then
            incisor check --since "$base" --policy-from "$base"
          fi
          exit "${status:-0}"
      - name: Gate the whole project
        if: ${{ !cancelled() && steps.journal.outcome == 'success' && github.event_name != 'pull_request' }}
        run: |
          incisor mutate --break 0 || status=$?
          incisor check --require-mutation
          exit "${status:-0}"
      - name: Keep the verdicts, those of an unfinished run too
        uses: actions/cache/save@v4
        if: always() && steps.journal.outcome == 'success'
        with:
          path: @VERDICTS
          key: ${{ steps.journal.outputs.cache-primary-key }}
      - name: Report
        if: ${{ !cancelled() }}
        run: |
          [ -f .incisor/report.json ] || exit 0
          incisor report --format markdown --out .incisor/report.md
          cat .incisor/report.md >> "$GITHUB_STEP_SUMMARY"
          incisor report --format github
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: incisor-report
          path: @REPORTS
          include-hidden-files: true
