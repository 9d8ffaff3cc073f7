// git's subcommands. One without `changes` is read-only, and one whose `pattern` is `*` names no paths.
import { list } from "../options.ts";
import { byName, compile, type Row } from "./program.ts";

const changes = "it changes the repository";
const MESSAGE = "-m --message --author --date --trailer";
const FILTERS = "--contains --no-contains --merged --no-merged --points-at --sort --format";
const HISTORY: Row = {
  text: "-n -S -G -L -I --grep --author --committer --since --until --after --before --max-count --skip --date",
  reads: "-O --contents --ignore-revs-file --exclude-from",
  writes: "--output",
  unsafe: "--ext-diff --show-signature --help",
  joined: "-U -M -C -B -l",
};

export const REMOTE_OPTIONS =
  "-o -b -j -c --push-option --repo --depth --branch --origin --jobs --filter --config --upload-pack --receive-pack --exec";

const ROWS: Record<string, Row> = {
  "log show diff whatchanged diff-tree diff-index diff-files range-diff rev-list": HISTORY,
  "blame annotate": { text: "-L", reads: "-S --contents --ignore-revs-file", writes: "--output" },
  shortlog: { text: "--since --until --author --grep", writes: "--output" },
  "status ls-tree cat-file check-ignore check-attr": { unsafe: "--help" },
  "ls-files": { text: "-x --exclude", reads: "-X --exclude-from" },
  "rev-parse describe merge-base name-rev show-ref show-branch for-each-ref count-objects cherry var version check-ref-format":
    {
      pattern: "*",
      text: FILTERS,
    },
  fsck: { pattern: "*", unsafe: "--lost-found --help" },
  "hash-object": { unsafe: "-w" },
  grep: { pattern: "-e -f", text: "-e -A -B -C -m --max-depth", reads: "-f", unsafe: "-O --open-files-in-pager" },
  "branch tag": { changes, pattern: "*", text: `${FILTERS} -m --message`, reads: "-F --file" },
  config: { changes, pattern: "*", text: "--type --default", reads: "-f --file" },
  "remote reflog symbolic-ref switch bisect submodule notes": { changes, pattern: "*", text: "-m", writes: "--output" },
  "commit merge": {
    changes,
    text: `${MESSAGE} -c -C -X --fixup --squash`,
    reads: "-F -t --file --template --pathspec-from-file",
    joined: "-S -u",
  },
  stash: { changes, text: MESSAGE, writes: "--output" },
  "ls-remote": { pattern: "*", text: `${REMOTE_OPTIONS} --sort`, unsafe: "-u --upload-pack --exec --help" },
  "push fetch pull": { changes: "it talks to a remote", pattern: "*", text: REMOTE_OPTIONS },
  clone: { changes, text: REMOTE_OPTIONS },
  "checkout restore worktree init": { changes, text: "-b -B -s --source --orphan --initial-branch" },
  "rebase difftool filter-branch": {
    changes,
    pattern: "*",
    text: "-x --exec --extcmd --tree-filter --index-filter --env-filter --msg-filter",
  },
  "archive format-patch": { changes: "it writes files", writes: "-o --output --output-directory" },
};

export const GIT_COMMANDS = byName(ROWS, (row) => compile({ ...row, operands: "text" }));
export const GIT_OTHER = compile({ changes, operands: "text" });

/** Subcommands that only list when their first operand or an option is among `verbs`, and no option but `options` is given. */
export const GIT_LISTINGS = byName<
  { verbs: string; options?: string },
  { verbs: string[]; options: string[] | undefined }
>(
  {
    branch: {
      verbs: "(none) -l --list --contains --no-contains --merged --no-merged --points-at",
      options: `-a -r -v -l -i --all --remote --remotes --verbose --list --show-current --color --no-color --column --no-column --abbrev --no-abbrev ${FILTERS}`,
    },
    tag: {
      verbs: "(none) -l -n --list --contains --points-at",
      options: `-l -n -i -0 -1 -2 -3 -4 -5 -6 -7 -8 -9 --list --column --color ${FILTERS}`,
    },
    config: {
      verbs: "get list -l --list --get --get-all --get-regexp",
      options:
        "-l -z -f --list --get --get-all --get-regexp --global --local --system --file --show-origin --show-scope --name-only --type --bool --int --default",
    },
    remote: { verbs: "(none) get-url", options: "-v --verbose --push --all" },
    stash: { verbs: "list show" },
    reflog: { verbs: "(none) show list exists HEAD" },
    worktree: { verbs: "list" },
    notes: { verbs: "(none) list show", options: "" },
    submodule: { verbs: "(none) status", options: "--recursive --cached" },
    "symbolic-ref": { verbs: "", options: "-q --quiet --short" },
    add: { verbs: "-n --dry-run", options: "-n -A -u -v --dry-run --all --update --verbose" },
    apply: {
      verbs: "--check --stat --numstat --summary",
      options: "-v -R --check --stat --numstat --summary --verbose --reverse --cached",
    },
    bisect: { verbs: "log", options: "" },
    replace: { verbs: "(none) -l --list", options: "-l --list" },
    bundle: { verbs: "verify list-heads", options: "-q" },
    rerere: { verbs: "status diff remaining", options: "" },
    "sparse-checkout": { verbs: "list", options: "" },
    clean: { verbs: "-n --dry-run", options: "-n -d -x -X -f --dry-run" },
  },
  ({ verbs, options }) => ({
    verbs: list(verbs).filter(Boolean),
    options: options === undefined ? undefined : list(options),
  }),
);
