// The programs whose arguments are understood. One without `changes` is read-only.
import { byName, compile, type Row } from "./program.ts";

const CONTEXT = "-A -B -C -m -e --regexp --after-context --before-context --context --max-count";
const WRITES = "it writes files";

const READERS: Record<string, Row> = {
  [`echo printf true false : pwd sleep seq expr basename dirname tr whoami id groups uname nproc uptime free ps
    pgrep pidof which whereis type tty locale printenv getconf lscpu lsblk lsmem w logname cal factor yes
    dirs times help numfmt clear vmstat lsusb lsb_release sw_vers vm_stat iostat pstree lsmod`]: {
    operands: "text",
  },
  jobs: { operands: "text", unsafe: "-x" },
  dmesg: {
    operands: "text",
    text: "-l -f -s --level --facility --since --until",
    reads: "-F -K --file --kmsg-file",
    unsafe: "-c -C -D -E -n --clear --read-clear --console-off --console-on --console-level",
  },
  journalctl: {
    operands: "text",
    text: "-u -p -t -g -o -S -U --unit --priority --identifier --grep --output --since --until --cursor",
    reads: "-D --directory --file --root",
    unsafe: `--rotate --flush --sync --vacuum-size --vacuum-time --vacuum-files --relinquish-var --smart-relinquish-var --setup-keys
      --update-catalog --cursor-file --image`,
  },
  xattr: { unsafe: "-w -d -c --write --delete --clear" },
  "bat batcat": {
    text: "-l -r -H -m --language --line-range --highlight-line --style --theme --color",
    unsafe: "--pager --paging --generate-config-file --lessopen",
  },
  fzf: {
    operands: "text",
    text: "-q -f -d -n --bind --query --filter --delimiter --nth",
    unsafe: "--preview --listen --listen-unsafe --history --tmux --popup --with-shell --info-command --man",
    exact: true,
  },
  yq: {
    pattern: "--from-file --expression",
    text: "-o -p -I --output-format --input-format --indent --expression",
    reads: "--from-file",
    unsafe: "-i -s --inplace --in-place --split-exp --split-exp-file --from-file --security-enable-system-operator",
  },
  [`cat rev zcat bzcat xzcat zipinfo sum cksum md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum md5
    tsort who users`]: {},
  "readlink df": { operands: "list" },
  findmnt: { operands: "text", reads: "-F --tab-file" },
  "ls dir vdir": { operands: "list", text: "-I -w -T --ignore --hide --width --sort --format --time-style" },
  "head tail": { text: "-n -c --lines --bytes --pid" },
  tac: { text: "-s --separator" },
  wc: { reads: "--files0-from", unsafe: "--files0-from" },
  nl: { text: "-b -d -f -h -i -l -n -s -v -w" },
  cut: { text: "-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter" },
  paste: { text: "-d --delimiters" },
  join: { text: "-1 -2 -a -e -j -o -t -v" },
  comm: { text: "--output-delimiter" },
  column: { text: "-c -s -o -N" },
  "fold fmt": { text: "-w -p --width" },
  "expand unexpand": { text: "-t --tabs" },
  cmp: { text: "-i -n" },
  od: { text: "-A -j -N -t" },
  hexdump: { text: "-e -n -s", reads: "-f" },
  strings: { text: "-n -t -e", operands: "guess" },
  "base64 base32": { text: "-w --wrap", writes: "-o --output" },
  "nm objdump readelf size c++filt addr2line": { operands: "guess", text: "-j -M", unsafe: "--plugin" },
  iconv: { text: "-f -t --from-code --to-code", writes: "-o --output" },
  lspci: { operands: "text", text: "-s -d", reads: "-i -F -p", unsafe: "-q -Q -M -H -A -O" },
  realpath: { operands: "list", text: "--relative-to --relative-base" },
  stat: { operands: "list", text: "-c --format --printf" },
  file: { text: "-e -F -P", reads: "-m -f --magic-file --files-from", unsafe: "-C --compile" },
  du: {
    operands: "list",
    text: "-d -B -t --max-depth --exclude --threshold",
    reads: "-X --exclude-from --files0-from",
  },
  tree: {
    text: "-L -P -I -H -T --filelimit --charset --sort",
    reads: "--hintro --houtro --gitfile --infofile",
    writes: "-o",
    unsafe: "-R -o",
  },
  date: { operands: "text", text: "-d --date", reads: "-f -r --file --reference", unsafe: "-s --set", joined: "-I" },
  hostname: { operands: "text", unsafe: "-F -b --file --boot" },
  sort: {
    text: "-k -t -S --key --field-separator --buffer-size --parallel",
    reads: "--files0-from --random-source",
    writes: "-o --output -T --temporary-directory",
    unsafe: "--compress-program --files0-from",
  },
  shuf: { text: "-n -i", reads: "--random-source", writes: "-o --output" },
  uniq: { text: "-f -s -w --skip-fields --skip-chars --check-chars" },
  xxd: {
    text: "-c -g -l -s -o -n -R -cols -groupsize -len -seek -offset -name",
    unsafe: "-r -revert",
    singleDash: true,
  },
  diff: {
    text: "-U -C -I -x -F -L -W --exclude --label --ignore-matching-lines",
    reads: "-X --exclude-from --from-file --to-file",
    recursive: true,
  },
  "grep egrep fgrep zgrep": {
    pattern: "-e -f --regexp --file",
    text: `${CONTEXT} -d -D --directories --include --exclude --exclude-dir --label --binary-files`,
    reads: "-f --file --exclude-from",
  },
  rg: {
    pattern: "-e -f --regexp --file --files --type-list",
    text: `${CONTEXT} -g -t -T -r -j -M -E -d --glob --iglob --type --type-not --type-add --replace --threads --sort --sortr
      --max-columns --max-depth --max-filesize --encoding --color --colors --pre-glob --engine --context-separator`,
    reads: "-f --file --ignore-file --pre",
    unsafe: "--pre --hostname-bin",
    exact: true,
  },
  "fd fdfind": {
    pattern: "",
    text: "-e -t -d -E -S -c -j --extension --type --max-depth --exclude --size --color",
    reads: "--search-path --base-directory --ignore-file",
    unsafe: "-x -X --exec --exec-batch",
    exact: true,
  },
  jq: { pattern: "-f --from-file", text: "--indent", reads: "-f --from-file -L", exact: true },
  "sed gsed": {
    pattern: "-e -f --expression --file",
    text: "-e -l --expression",
    reads: "-f --file",
    joined: "-i",
    unsafe: "-f --file",
  },
  "awk gawk mawk nawk": {
    pattern: "-f -e --file --source",
    text: "-F -v -e --field-separator --assign --source",
    reads: "-f --file",
  },
};

const WRITERS: Record<string, Row> = {
  rm: { changes: "it deletes files", operands: "delete", recursive: true },
  "rmdir unlink": { changes: "it deletes files", operands: "delete" },
  shred: {
    changes: "it destroys files",
    operands: "delete",
    text: "-n -s --iterations --size",
    reads: "--random-source",
  },
  "tee sponge": { changes: WRITES, operands: "write" },
  touch: { changes: WRITES, operands: "write", text: "-d -t --date", reads: "-r --reference" },
  truncate: { changes: WRITES, operands: "write", text: "-s --size", reads: "-r --reference" },
  mkdir: { changes: "it makes folders", operands: "make", text: "-m --mode" },
  mkfifo: { changes: WRITES, operands: "write", text: "-m --mode" },
  "chmod chown chgrp": {
    changes: "it changes permissions",
    operands: "write",
    pattern: "--reference",
    reads: "--reference",
    recursive: "-R --recursive",
  },
  "mv cp ln": { changes: WRITES, operands: "text", text: "-t -S --target-directory --suffix" },
  install: {
    changes: WRITES,
    operands: "text",
    text: "-t -S -m -o -g --target-directory --suffix --mode --owner --group",
  },
  rsync: {
    changes: WRITES,
    operands: "text",
    text: "-e -f --rsh --filter --exclude --include",
    reads: "--exclude-from --include-from --files-from",
    writes: "--log-file",
    exact: true,
  },
  scp: { changes: WRITES, operands: "text", text: "-P -o -J -l -c -S", reads: "-i -F" },
  dd: { changes: WRITES, operands: "text" },
  tar: {
    changes: "it packs or unpacks files",
    operands: "text",
    text: "-f -C -I --file --directory --exclude --transform --strip-components",
    reads: "-T -X --files-from --exclude-from",
  },
  zip: { changes: WRITES, pattern: "", text: "-x -i -P", recursive: "-r -R --recurse-paths" },
  unzip: { changes: WRITES, operands: "guess", writes: "-d" },
  "gzip gunzip bzip2 bunzip2 xz unxz": { changes: "it replaces files", text: "-S -T", recursive: "-r --recursive" },
  patch: {
    changes: WRITES,
    operands: "write",
    text: "-p -F -z",
    reads: "-i -d --input --directory",
    writes: "-o -r --output",
  },
  "perl ruby": { changes: "it runs code", operands: "guess", text: "-e -E", reads: "-I", joined: "-i -M -m -F" },
  "ag ack": { changes: "it can run a pager", pattern: "", text: "-A -B -C -G -m", recursive: true },
  "kill pkill killall": { changes: "it signals processes", operands: "text" },
};

export const PROGRAMS = byName({ ...READERS, ...WRITERS }, compile);

/** Each prints its version for `--version`, and does nothing else. */
export const VERSIONED = `node npm npx pnpm yarn bun deno tsc python python2 python3 pip pip3 uv poetry pytest ruff ruby gem bundle perl
  php composer java javac mvn gradle dotnet swift cargo rustc rustup gcc g++ cc c++ clang clang++ ld make cmake ctest ninja meson git
  gh docker podman terraform curl wget bash zsh psql mysql sqlite3 gdb`;
