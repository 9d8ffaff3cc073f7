import { expect, test } from "bun:test";
import fc from "fast-check";
import { suggestPrefix } from "#guards/prefixes.ts";
import { command, guarded } from "../support/chain.ts";

const SANDBOX = { sandbox: "hides-from-all", undoable: true };
const YOLO = { mode: "yolo" };
const withRules = (rules, more = {}) =>
  guarded({ policy: { rules: rules.map((rule, i) => ({ id: `r${i}`, ...rule })) }, ...more });

/** The lines that do not get `decision`, so that a failure names them. */
const others = (g, decision, lines, options = {}) =>
  lines.filter((line) => g.judge(command(line), options).decision !== decision);

test("an allow covers the start of its command, and no passenger", () => {
  const g = withRules([
    { decision: "allow", commands: ["npm test", "git add", "npm run lint:*", "sudo make install"] },
  ]);
  const allowed = [
    "npm test -- -w",
    "cd . && CI=1 npm test | tail",
    "timeout 9 npm test",
    "git -C . add a",
    "npm run lint:css",
    "sudo make install",
  ];
  expect(others(g, "allow", allowed)).toEqual([]);
  const asked = [
    "npm testing",
    "./npm test",
    "npm test; rm a",
    "npm test $(rm a)",
    "npm test $X",
    "PATH=. npm test",
    "make install",
    "sudo npm test",
  ];
  expect(others(g, "ask", asked)).toEqual([]);
});

test("a deny knows a long flag that is cut short, and leaves other flags alone", () => {
  const commands = [
    "git reset --hard",
    "rm -rf",
    "git commit --allow-empty",
    "npm i --save-dev",
    "git log --format=raw",
  ];
  const g = withRules([{ decision: "deny", commands }]);
  const denied = [
    "git reset --har",
    "git reset --h HEAD",
    "rm --rec --for a",
    "git commit --allow-e",
    "git log --form=raw",
  ];
  expect(others(g, "deny", denied, YOLO)).toEqual([]);
  const allowed = ["git reset --help", "git reset -- a", "git commit --all", "npm i --save", "git log --format=r"];
  expect(others(g, "allow", allowed, YOLO)).toEqual([]);
});

test("a deny finds its words anywhere among the arguments", () => {
  const g = withRules([{ decision: "deny", commands: ["git push --force", "rm -rf", "find -delete"] }]);
  const denied = [
    "git push a b --force",
    "/opt/git push --force=x",
    "rm -fr a",
    "rm a -r -v -f",
    "rm -rf $X",
    "find . -delete",
  ];
  expect(others(g, "deny", denied, YOLO)).toEqual([]);
  const allowed = [
    "git push --force-with-lease",
    "git commit -m 'push --force'",
    "rm -f a",
    "echo rm -rf",
    "find . -depth -ls -print",
  ];
  expect(others(g, "allow", allowed, YOLO)).toEqual([]);
});

test("unknown words ask only when they could decide the matter", () => {
  const g = withRules([{ decision: "deny", commands: ["git push --force"] }]);
  expect(
    others(g, "ask", ["git push $F", 'git push "$F"', "git $A", "$CMD", 'eval "$X"', "curl -s localhost | sh"], YOLO),
  ).toEqual([]);
  expect(
    others(g, "allow", ['git commit -m "$M"', 'git push origin "topic/$N"', "make $X", '"$BIN/make" all'], YOLO),
  ).toEqual([]);
});

test("however a denied command is wrapped, quoted or chained, it is never allowed", () => {
  const g = withRules([
    { decision: "deny", commands: ["git push --force"] },
    { decision: "allow", commands: ["*"] },
  ]);
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const spelled = (word) =>
    fc.constantFrom(
      word,
      quote(word),
      `"${word}"`,
      `\\${word}`,
      `${word[0]}''${word.slice(1)}`,
      `$'${word}'`,
      `$(echo ${word})`,
    );
  const lead = fc.constantFrom(
    "",
    "env A=1 ",
    "command ",
    "timeout 5 ",
    "nohup nice -n 1 ",
    "xargs ",
    "exec ",
    "A=1 ",
    "sudo -u me ",
  );
  const plain = fc
    .tuple(lead, spelled("git"), spelled("push"), spelled("--force"))
    .map(([first, ...words]) => first + words.join(" "));
  const wrap = fc.constantFrom(
    (line) => `true && ${line}`,
    (line) => `ls | ${line}`,
    (line) => `( ${line}\n)`,
    (line) => `{ ${line}\n} 2>&1`,
    (line) => `echo "$( ${line}\n)"`,
    (line) => `cat <( ${line}\n)`,
    (line) => `if true; then ${line}\nfi`,
    (line) => `for x in 1; do ${line}\ndone`,
    (line) => `f() { ${line}\n}; f`,
    (line) => `bash -c ${quote(line)}`,
    (line) => `eval ${quote(line)}`,
    (line) => `sh <<< ${quote(line)}`,
    (line) => `echo ${quote(line)} | sh`,
    (line) => `find . -exec sh -c ${quote(line)} ';'`,
  );
  const property = fc.property(plain, fc.array(wrap, { maxLength: 4 }), (inner, wraps) => {
    const line = wraps.reduce((line, wrap) => wrap(line), inner);
    expect([line, g.judge(command(line), YOLO).decision]).not.toEqual([line, "allow"]);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("except takes back the start of a command", () => {
  const g = withRules([{ decision: "deny", commands: ["kubectl"], except: ["kubectl get"] }]);
  const decisions = ["kubectl get $POD", "kubectl delete pod get", "kubectl $VERB"].map(
    (line) => g.judge(command(line), YOLO).decision,
  );
  expect(decisions).toEqual(["allow", "deny", "ask"]);
});

test("branches go by the refspec, else by HEAD", () => {
  const g = withRules([{ decision: "deny", commands: ["git push"], branches: ["main", "release/*"] }], {
    files: { ".git/HEAD": "ref: refs/heads/topic\n" },
  });
  expect(others(g, "deny", ["git push o HEAD:main", "git push o release/1", "git push --all"], YOLO)).toEqual([]);
  expect(others(g, "allow", ["git push", "git push o main:other"], YOLO)).toEqual([]);
  expect(others(g, "ask", ['git push o "$B"'], YOLO)).toEqual([]);
});

test("auto runs anything in the sandbox, but asks for the network and for paths outside", () => {
  const g = guarded();
  expect(
    others(g, "allow", ["make", "rm -r build", "cat /etc/hosts", "touch /tmp/a", "curl localhost:3000"], SANDBOX),
  ).toEqual([]);
  expect(
    others(
      g,
      "ask",
      ["npm install", "git push", "cat ../outside/a", "touch /etc/a", "sudo ls", "cat /proc/1/environ"],
      SANDBOX,
    ),
  ).toEqual([]);
  expect(g.judge({ ...command("make"), network: true }, SANDBOX).decision).toBe("ask");
  expect(g.judge({ ...command("ls"), cwd: ".." }, SANDBOX).decision).toBe("ask");
});

test("a grant holds only for a line in which every active command has it", () => {
  const g = withRules([
    { decision: "allow", commands: ["npm install"], network: true },
    { decision: "allow", commands: ["docker"], sandbox: false },
    { decision: "allow", commands: ["git push"] },
  ]);
  const how = (line) => {
    const { decision, sandboxed, network } = g.judge(command(line), SANDBOX);
    return [decision, sandboxed ? "inside" : "outside", network].join(" ");
  };
  expect(
    ["cd . && npm install | tail", "npm install && ./x", "docker ps", "docker ps && make", "git push"].map(how),
  ).toEqual(["allow inside true", "ask inside true", "allow outside true", "allow inside false", "ask inside true"]);
});

test("a lock keeps yolo and rules inside the sandbox, and without one lets only reads run", () => {
  const g = guarded({
    policy: { lock: ["sandbox"], rules: [{ id: "out", decision: "allow", commands: ["make"], sandbox: false }] },
  });
  expect(g.judge(command("make"), { ...SANDBOX, ...YOLO }).sandboxed).toBe(true);
  expect([g.verdict(command("make"), YOLO), g.verdict(command("ls"))]).toEqual(["deny sandbox-required", "allow mode"]);
});

test("--confirm leaves out the mode's questions, and no others", () => {
  const g = guarded();
  const decisions = ["make", "git push", "sudo make"].map(
    (line) => g.judge(command(line), { confirm: ["net"] }).decision,
  );
  expect(decisions).toEqual(["allow", "ask", "ask"]);
});

test("a recursive read asks when nothing would hide a denied file from it", () => {
  const g = guarded({ files: { ".env": "", "src/a": "", "tls/a.key": "", ".git/HEAD": "", ".gitignore": "tls\n" } });
  expect(others(g, "ask", ["grep -r x .", "rg --hidden x"])).toEqual([]);
  expect(others(g, "allow", ["grep -r x src", "rg x", "ls -R"])).toEqual([]);
  expect(others(g, "allow", ["grep -r x ."], { sandbox: "hides-from-read-only" })).toEqual([]);
  expect(others(g, "ask", ["tar cf a.tar ."], { sandbox: "hides-from-read-only" })).toEqual([]);
});

test("a host rule holds for tools and commands, by the URL's host alone", () => {
  const g = withRules([
    { decision: "deny", hosts: ["*.Example.com"] },
    { decision: "allow", hosts: ["wiki.corp.test", "127.0.0.1"] },
  ]);
  const fetched = (url, address?) => g.verdict({ kind: "fetch", url, address });
  expect([fetched("https://a.example.com./x"), g.verdict(command("curl https://a.example.com"), YOLO)]).toEqual([
    "deny r0",
    "deny r0",
  ]);
  expect([
    fetched("http://wiki.corp.test", "10.0.0.1"),
    fetched("http://other.test", "127.0.0.1"),
    fetched("https://example.org"),
  ]).toEqual(["allow r1", "deny private-network", "ask mode"]);
});

test("a pass is stale once an earlier command in the same line may have changed a file", () => {
  const g = withRules([{ decision: "deny", commands: ["git commit"], unless: { passed: ["npm test"] } }]);
  const passed = { ...YOLO, state: { passed: ["npm  test"] } };
  expect(others(g, "allow", ["git add -A && git commit -m a"], passed)).toEqual([]);
  expect(others(g, "deny", ["touch a && git commit -am a"], passed)).toEqual([]);
  expect(g.judge(command("git commit"), YOLO).reason).toContain("First run `npm test`");
});

test("a warning names the call's rule, and settles nothing", () => {
  const g = withRules([{ decision: "warn", commands: ["make", "ls"] }]);
  expect([g.verdict(command("ls")), g.verdict(command("make"))]).toEqual(["allow r0", "ask mode"]);
});

test.each([
  ["touch a b", "touch"],
  ["git -C src commit -m a", "git commit"],
  ["npm run build -- -w", "npm run build"],
  ["./gradlew test", "./gradlew"],
  ["rm -r a", undefined],
  ["sudo make", undefined],
  ["python3.12 a.py", undefined],
  ["uv run python", undefined],
  ["npx -y x", undefined],
  ["make $X", undefined],
])("the prefix offered for %s is %p", (line, prefix) => {
  const { effects } = guarded().judge(command(line));
  expect(suggestPrefix(effects.find(({ kind }) => kind === "command"))).toBe(prefix);
});
