# An evaluation in four parts, as a GitHub matrix. Add a step to each job that installs cst-ptc and bubblewrap.
on: workflow_dispatch
jobs:
  trials:
    runs-on: ubuntu-latest
    strategy: { fail-fast: false, matrix: { part: [1, 2, 3, 4] } }
    steps:
      - run: cst-ptc eval --models deepseek --protocols all -n 3 --shard ${{ matrix.part }}/4 --out part
        env: { DEEPSEEK_API_KEY: "${{ secrets.DEEPSEEK_API_KEY }}" }
      - uses: actions/upload-artifact@v4
        with: { name: "part-${{ matrix.part }}", path: part }
  report:
    needs: trials
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: { path: parts }
      - run: cst-ptc eval merge parts/* --out all && cat all/summary.md >>"$GITHUB_STEP_SUMMARY"
