import { expect, test } from "bun:test";
import { PROGRAMS } from "#guards/shell/programs/table.ts";
import { analysed, lines } from "./analysed.ts";

/** Rows of `line => expected`, and the same rows with what `describe` says of each line. */
function compared(table, describe) {
  const rows = lines(table);
  const found = rows.map((row) => row.split(" =>")[0]).map((line) => `${line} => ${describe(line)}`.trim());
  expect(found).toEqual(rows);
}

test("each option that a row marks as writing or unsafe ends its being read-only", () => {
  const { readOnly } = analysed();
  const marked = [...PROGRAMS].flatMap(([name, { writes = [], unsafe = [] }]) =>
    [...writes, ...unsafe].map((option) => `${name} ${option} out a.txt`),
  );
  expect(marked.filter(readOnly)).toEqual([]);
});

test("each option that a row marks as naming a file reports that file", () => {
  const { paths } = analysed();
  const marked = [...PROGRAMS].flatMap(([name, { writes = [], reads = [] }]) =>
    [...writes, ...reads].map((option) => `${name} ${option} named x`),
  );
  expect(marked.filter((line) => !paths(line).includes(" named"))).toEqual([]);
});

test("programs that can change things are read-only in their reporting forms alone", () => {
  const { readOnly } = analysed();
  const reports = lines(`
    npm ls --depth=0 react
    pip show requests
    go env GOPATH
    dpkg -l
    ss -ltnp
    lsof -nP -i :3000
    ulimit -n
    umask
    tar tzf a.tgz
    unzip -l a.zip
    gzip -dc a.gz
    awk '/system/ {print}' a.txt
    git fsck
    git apply --check a.txt
    git add --dry-run .
    git clean -nd
    git stash show -p
    git branch -r --merged main`);
  expect(reports.filter((line) => !readOnly(line))).toEqual([]);
  const changes = lines(`
    npm ls --logs-dir=x
    npm ls $X
    ./npm ls
    pip list --log x
    go env -w A=1
    dpkg -i a.deb
    ss -K
    ulimit -n 5
    umask 0
    tar -tf a.tar -I ./x
    awk 'BEGIN{system ("x")}'
    git fsck --lost-found
    git apply --stat --apply a.txt
    git stash -- list
    git clean -f -- -n
    git branch '(none)'
    git reflog expire --all
    git symbolic-ref -d HEAD`);
  expect(changes.filter(readOnly)).toEqual([]);
});

test("operands are told from patterns and values", () => {
  compared(
    `grep -A 3 /etc/x a.txt => read a.txt
    grep -e ../x -f pats a.txt => read pats, read a.txt
    rg -g '*.ts' x => read:visible .
    cut -d / -f 1 a.txt => read a.txt
    jq --arg a /b .x a.txt => read a.txt
    awk -v a=/b 1 n=1 a.txt => read a.txt
    sed -i s/a/b/ a.txt => read a.txt, modify a.txt
    uniq a.txt out => read a.txt, create out
    chmod 755 a.txt => modify a.txt
    cp a.txt src => read a.txt, create src/a.txt
    dd if=a.txt of=out => read a.txt, create out
    find src -name b.ts -delete => read src, delete src/b.ts
    git log main..HEAD -- src => read src
    git -C src show HEAD:a.txt => read src, read a.txt`,
    analysed().paths,
  );
});

test("a command's script is the existing file that it runs", () => {
  const { commands, root } = analysed({ "run.sh": "", "src/x.py": "" });
  compared(
    `./run.sh => /run.sh
    bash -e run.sh a => /run.sh
    cd src && python3 x.py => /src/x.py
    timeout 5 ./run.sh => /run.sh
    python3 -c 1 src/x.py => none
    ./missing.sh => none
    cat run.sh => none`,
    (line) => commands(line).at(-1).script?.slice(root.length) ?? "none",
  );
});

test("a command's gist drops only what is harmless", () => {
  const { commands } = analysed();
  compared(
    `/usr/bin/git -C src --no-pager log -1 => git log -1
    git -c color.ui=never diff => git diff
    git -c core.hooksPath=x commit => git -c core.hooksPath=x commit
    ./git -C src log => ./git -C src log
    env A=1 npm test => npm test
    npx tsc -b => npx tsc -b`,
    (line) => commands(line).at(-1).gist.join(" "),
  );
});

const WORKTREE = {
  ".git/config": '[remote "origin"]\n\turl = git@example.com:a/b\n[remote "near"]\n\turl = ../near.git\n',
  ".git/worktrees/wt/HEAD": "ref: refs/heads/topic\n",
  ".git/worktrees/wt/commondir": "../..\n",
  "wt/.git": "gitdir: ../.git/worktrees/wt\r\n",
  "wt/sub/a": "",
};

test("a push goes to the HEAD of the worktree that it runs in", () => {
  const { commands } = analysed(WORKTREE);
  compared(
    `git push => main
    cd wt/sub && git push => topic
    git -C wt push origin HEAD => topic
    git -C wt push origin HEAD:main +x => main,x
    git switch -c new && git push => new
    git switch - && git push => unknown
    git push --mirror => all`,
    (line) => commands(line).at(-1).branches,
  );
});

test("only a remote on another machine needs the network, also from a worktree", () => {
  const { commands } = analysed(WORKTREE);
  compared(
    `git push origin => true
    git push near => false
    git -C wt fetch near => false
    git -C wt fetch => true
    git push unheard-of => true
    git clone ../near.git => false
    git remote -v => false`,
    (line) => commands(line).at(-1).network,
  );
});
