# Copy this to .github/workflows/ in your project. Started by hand, it has the agent do a task, and opens a pull
# request only if the check passed. First let Actions create pull requests in the repository's settings, and set:
#   ANTHROPIC_API_KEY  a secret
#   CST_PTC_RELEASE    a variable: the https address of a release's files
#   CST_PTC_SIGNER     a variable: the publisher's public key, "ssh-ed25519 AAAA…"
name: Fix with cst-ptc

on:
  workflow_dispatch:
    inputs:
      task:
        description: What the agent should do
        default: Make the failing tests pass
        required: true

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # This job runs the model's commands, so it has no right to write to the repository.
  agent:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install the project's dependencies, as the agent's commands have no network
        run: npm ci
      - name: Set up the OS sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install cst-ptc
        working-directory: ${{ runner.temp }}
        env:
          RELEASE: ${{ vars.CST_PTC_RELEASE }}
          SIGNER: ${{ vars.CST_PTC_SIGNER }}
        run: |
          curl -fsSL --remote-name-all "$RELEASE/cst-ptc-linux-x64.gz" "$RELEASE/SHA256SUMS" "$RELEASE/SHA256SUMS.sig"
          echo "publisher $SIGNER" >signers
          ssh-keygen -Y verify -f signers -I publisher -n cst-ptc-release -s SHA256SUMS.sig <SHA256SUMS
          grep ' cst-ptc-linux-x64.gz$' SHA256SUMS | sha256sum --check
          gunzip cst-ptc-linux-x64.gz
          install -D cst-ptc-linux-x64 "$HOME/.local/bin/cst-ptc"
          echo "$HOME/.local/bin" >>"$GITHUB_PATH"
      - name: Run the agent, which exits 0 only if the check passed
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TASK: ${{ inputs.task }}
        run: |
          cst-ptc --headless --provider anthropic --prompt="$TASK" --token-budget 500000 \
            --check "npm test" --protect "test/**" --protect package.json --protect ".github/**"
      - name: Keep the change
        run: git add --all && git diff --cached --binary >"$RUNNER_TEMP/change.patch"
      - uses: actions/upload-artifact@v4
        with:
          name: change
          path: ${{ runner.temp }}/change.patch

  propose:
    needs: agent
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: change
          path: ${{ runner.temp }}
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
          TASK: ${{ inputs.task }}
        run: |
          [ -s "$RUNNER_TEMP/change.patch" ] || { echo "The check passed with no change."; exit 0; }
          git switch --create "cst-ptc/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          git apply --index "$RUNNER_TEMP/change.patch"
          git -c user.name=cst-ptc -c user.email=cst-ptc@users.noreply.github.com commit --message="$TASK"
          git push --set-upstream origin HEAD
          gh pr create --fill --base "$GITHUB_REF_NAME"
