import { expect, test } from "bun:test";
import fc from "fast-check";
import { analyseLine, analyseProgram } from "#guards/shell/analyse.ts";
import { analysed, lines } from "./analysed.ts";

test("everyday lines that only look are read-only", () => {
  const { readOnly } = analysed();
  const harmless = lines(String.raw`
    cd src && grep -rn "a|b" . 2>&1 | head -5
    rg foo --glob '*.ts' 2>/dev/null || echo none
    git -C src --no-pager log --oneline -5 main..HEAD
    git branch -a; git tag -l 'v*'; git remote -v; git stash list; git config user.name
    find . -name '*.ts' -not -path './dist/*'
    LC_ALL=C sort a.txt | uniq -c | cut -d/ -f1 | tr a b
    timeout 5 env CI=1 nice -n 5 bash -lc 'ls src'
    sed -n '1,20p;/a/,/b/{s/[/]x/w/g;p}' a.txt
    awk -F: '$3 > 5 {print $1 " > " $2}' a.txt
    for f in src/*.ts; do echo "$f: $(wc -l < "$f")"; done
    for ((i=0; i<3; i++)); do echo $((i + 1)); done
    F=a.txt; [ -f $F ] && cat "$F" || true
    set -euo pipefail; diff <(ls) <(ls src)
    while IFS= read -r line; do echo "$line"; done < a.txt
    node --version; command -v rm; ls | xargs echo; /usr/bin/ls
    jq --arg a b '.x' a.txt; printf '%s\n' "$X"; date +%s`);
  expect(harmless.filter((line) => !readOnly(line))).toEqual([]);
});

test("nothing that writes, runs or hides something is read-only", () => {
  const { readOnly } = analysed();
  const others = lines(`
    > a.txt
    { ls; } >> a.txt
    sort -uo a.txt a.txt
    sort --out=a.txt
    uniq a.txt b.txt
    sed -ni p a.txt
    sed --in s/a/b/ a.txt
    sed 's/a/b/w x' a.txt
    sed 's/a/b/e' a.txt
    sed '1e id' a.txt
    awk '{print > "x"}' a.txt
    awk '{print | "sh"}' a.txt
    awk 'BEGIN{system("x")}'
    find . -fprint x
    rg --pre=./x foo
    git branch new
    git config a.b c
    git stash
    git -c core.pager=x log
    git diff --output=x
    export GIT_DIR=x; git status
    PATH=.; ls
    PATH=.
    ./ls
    ./x --version
    sudo ls
    bash
    sh x.sh
    ls 'open
    ls() { echo; }; ls
    alias ls=pwd
    cat $X
    F=a.txt; read F; cat $F
    F=a.txt; true && F=b; cat $F
    F=a.txt; while true; do cat $F; F=b; done
    x='a[$(id)]'; echo $((x))
    printf -v PATH .
    cat < /dev/tcp/example.com/80`);
  expect(others.filter(readOnly)).toEqual([]);
});

test("paths are found with their access, and other words are left alone", () => {
  const { paths, link } = analysed();
  link("../outside", "out");
  const expected = {
    "cd src; cat ../a.txt": "read src, read a.txt",
    "cd new; cat x": "read new, read new/x, read x",
    "mkdir -p new; cd new; cat ../x": "create new, read new, read x",
    "(cd src); cd src | cat x": "read src, read x",
    "cat out/../x": "read ../x",
    "cat s*/[bc].ts {x,y} ~/n $TMPDIR/t": "read src/b.ts, read src/c.ts, read x, read y, read ../home/n, read ../tmp/t",
    "grep -r /etc": "read:all .",
    "rg x src; ls | rg y": "read:visible src",
    "echo /etc/x; git commit -m ../x; git log main..HEAD": "",
    "git -C src show HEAD:a.txt": "read src, read a.txt",
    "rm -r src": "delete src, delete src/b.ts, delete src/c.ts",
    "find . -name 'b.*' -delete": "read ., delete src/b.ts",
    "mv a.txt src": "delete a.txt, read a.txt, create src/a.txt",
    "cp a.txt b; sed -i s/a/b/ a.txt": "read a.txt, create b, modify a.txt",
    "tar czf x.tgz src": "create x.tgz, read:all src",
    "tool --in=a k=b @c -I../d https://example.com/e": "read a, read b, read c, read ../d",
    "sh -c 'cat \"$1\"' _ x": "read x",
  };
  expect(Object.fromEntries(Object.keys(expected).map((line) => [line, paths(line)]))).toEqual(expected);
});

test("installs, fetches and pushes need the network, unless they stay on this machine", () => {
  const { commands, effects } = analysed();
  const needs = (line) => commands(line).some(({ network }) => network);
  const remote = ["npm i x", "python3 -m pip install x", "git push", "curl example.com", "yarn", "go mod tidy"];
  const local = ["npm test", "npm ci --offline", "git push ../bare main", "curl -s http://localhost:3000/x"];
  expect([...remote, ...local].filter(needs)).toEqual(remote);
  expect(effects("git clone git@example.com:a/b", "host")).toMatchObject([{ host: "example.com", via: "argument" }]);
});

test("a push names its branches, by refspec or else by HEAD", () => {
  const { commands } = analysed();
  const expected = {
    "git push": ["main"],
    "git push origin +a:refs/heads/b HEAD": ["b", "main"],
    "git push --all": "all",
    "git push origin $B": "unknown",
    "git switch -c topic && git push -u origin HEAD": ["topic"],
    "git switch -c topic && git push 2>&1 | tail -1; true": ["topic"],
    "git switch topic; git push": "unknown",
  };
  const pushed = (line) => commands(line).find(({ words }) => words[1] === "push").branches;
  expect(Object.fromEntries(Object.keys(expected).map((line) => [line, pushed(line)]))).toEqual(expected);
});

test("a command is decisive only when the line cannot pass without it", () => {
  const { commands } = analysed();
  const decides = (line) => commands(line).find(({ words }) => words[0] === "make").decisive;
  const decisive = ["make", "cd src && timeout 9 make && ls", "ls; sh -c make"];
  const others = ["make || true", "true || make", "make | cat", "make; ls", "! make", "make &", "exit 0; make"];
  expect([...decisive, ...others].filter(decides)).toEqual(decisive);
});

test("a commit message from a here-document is known", () => {
  const [, commit] = analysed().commands(`git commit -m "$(cat <<'EOF'\nFix $x\nEOF\n)"`);
  expect([commit.words[3], commit.obscure]).toEqual(["Fix $x", undefined]);
});

test("a program's words are taken as they are", () => {
  const effects = analyseProgram(["env", "echo", "*", "$HOME"], analysed().location);
  expect(effects.at(-1)).toMatchObject({ words: ["echo", "*", "$HOME"], lead: ["env"] });
});

test("a line past a limit is refused, naming the limit", () => {
  const { commands } = analysed();
  const lines = [
    "x".repeat(2 ** 20 + 1),
    `${"( ".repeat(101)}ls${" )".repeat(101)}`,
    `${"$(".repeat(5000)}ls${")".repeat(5000)}`,
  ];
  for (const line of [...lines, `${"env ".repeat(101)}ls`, "echo {1..99999999}", `echo ${"{a,b}".repeat(40)}`]) {
    expect(() => commands(line)).toThrow(/limit of .*split it up/);
  }
});

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const AROUND = [
  ...[
    "( % )",
    "{ %; }",
    "true && %",
    "% | cat",
    "echo $( % )",
    'echo "${x:-$( % )}"',
    "cat <( % )",
    "[[ -n $( % ) ]]",
    "x=$( % )",
    "echo $(( $( % ) ))",
  ],
  ...[
    "if true; then %; fi",
    "for i in 1; do %; done",
    "case a in a) %;; esac",
    "f() { %; }",
    "ls > $( % )",
    "while false; do %; done",
  ],
].map((form) => (line) => form.replace("%", () => line));
const QUOTED = [
  ...[
    "bash -ec %",
    "eval %",
    "trap % EXIT",
    "echo % | sh",
    "sh <<< %",
    "su -c %",
    "watch -n1 %",
    "flock x -c %",
    "git rebase -x %",
  ],
  ...[
    "env -u A B=1 timeout -s9 5 sudo -u me sh -c %",
    "find . -exec sh -c % ';'",
    "xargs -n1 nohup sh -c %",
    "git submodule foreach %",
  ],
].map((form) => (line) => form.replace("%", () => quote(line)));

test("however a command is wrapped, quoted or chained, it is found or an unknown program is", () => {
  const { commands } = analysed();
  const spellings = fc.constantFrom(
    "marker go",
    "'mar'k\\er \"go\"",
    "{marker,go}",
    "$'\\x6darker' go",
    "{ m=marker; $m go; }",
  );
  const wrappings = fc.array(fc.constantFrom(...AROUND, ...QUOTED), { maxLength: 4 });
  const property = fc.property(spellings, wrappings, (command, wraps) => {
    const found = commands(wraps.reduce((line, wrap) => wrap(line), command));
    expect(found.some(({ words }) => words[0] === "marker" || typeof words[0] !== "string")).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("no text makes the analysis throw", () => {
  const { location } = analysed();
  // With nothing to list, `mv /` does not walk this whole machine.
  const bare = { ...location, machine: { ...location.machine, list: () => [] } };
  const commands = (line) => analyseLine(line, bare).filter(({ kind }) => kind === "command");
  const bits = [
    ..." \n;|&<>(){}[]$`'\"\\*?~=,#!-/a1",
    ...["cd ", "git ", "sed ", "env ", "sh -c ", "for a in ", "do ", "done", "<<", "..", "mv ", "find "],
  ];
  const text = fc.array(fc.constantFrom(...bits), { maxLength: 30, size: "max" }).map((parts) => parts.join(""));
  const property = fc.property(text, (line) => commands(line).every(({ words }) => words.length > 0));
  expect(() => fc.assert(property, { seed: 1, numRuns: 3000 })).not.toThrow();
});
