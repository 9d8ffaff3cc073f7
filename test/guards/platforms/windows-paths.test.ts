import { expect, test } from "bun:test";
import fc from "fast-check";
import { userFolders } from "#guards/config/folders.ts";
import { shownFrom } from "#guards/paths.ts";
import { plainPath } from "#guards/windows/paths.ts";
import { onWindows } from "#test/support/caseless-machine.ts";
import { command, read, remove, write } from "#test/support/chain.ts";

const SEEDED = { seed: 11, numRuns: 400 };
const CWD = "C:\\Work\\App";
const deny = (...paths) => ({ id: "mine", decision: "deny", paths });

/** The ways to write one file on drive C. Each step is a list of its names. */
function spellings(steps) {
  const start = fc.constantFrom("C:\\", "c:/", "/c/", "\\", "\\\\?\\C:\\", "//./c:/", "\\??\\C:\\", "/cygdrive/c/");
  const step = (names) =>
    fc.tuple(
      fc.constantFrom("", "", "./", "x\\..\\"),
      fc.mixedCase(fc.constantFrom(...names)),
      fc.constantFrom("", "", "", ".", " ", ". .", "::$DATA", ":x"),
    );
  const separator = fc.constantFrom("/", "\\", "\\\\");
  return fc
    .tuple(start, separator, ...steps.map(step))
    .map(([root, between, ...names]) => root + names.map((parts) => parts.join("")).join(between));
}

test.each([
  ["a bare name", [["Work"], ["App"], [".env", "ENV~1"]], []],
  [
    "a folder of the project",
    [["Work"], ["App"], ["private notes", "PRIVAT~1"], ["plan.txt"]],
    [deny("/private notes/")],
  ],
  ["a folder at home", [["Users"], ["Me"], [".aws"], ["credentials"]], [deny("~/.aws")]],
  ["a folder behind a junction", [["Work"], ["App"], ["junction"], ["credentials"]], [deny("~/.aws")]],
])("no spelling gets past a rule on %s", (_, steps, rules) => {
  const [bash, cmd] = [onWindows({ rules }), onWindows({ rules, shell: "cmd" })];
  fc.assert(
    fc.property(spellings(steps), (path) => {
      expect(bash.verdict(read(path), "yolo")).toStartWith("deny");
      expect(bash.verdict(command(`cat '${path}'`), "yolo")).toStartWith("deny");
      expect(cmd.verdict(command(`type "${path}"`), "yolo")).toStartWith("deny");
    }),
    SEEDED,
  );
});

test("no spelling writes into git's folder", () => {
  const { verdict } = onWindows();
  fc.assert(
    fc.property(spellings([["Work"], ["App"], [".git", "GIT~1"], ["hooks"], ["pre-commit"]]), (path) => {
      expect(verdict(write(path), "yolo")).toStartWith("deny");
      expect(verdict(command(`echo x > '${path}'`), "yolo")).toStartWith("deny");
    }),
    SEEDED,
  );
});

test("a plain path stays as it is", () => {
  const piece = fc.constantFrom("\\", "/", ".", "..", " ", ":", "c", "D:", "name", "?");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 10 }), (pieces) => {
      const once = plainPath(`x/${pieces.join("")}`, CWD);
      expect(plainPath(once, "D:\\")).toBe(once);
      expect(once).toMatch(/^C:\\([^\\/:]*[^\\/:. ](\\|$))*$/);
    }),
    SEEDED,
  );
});

test("ordinary work is allowed in any spelling, and what is outside is not", () => {
  const { verdict, judge } = onWindows();
  for (const path of ["src/main.ts", "src\\main.ts", "c:/work/APP/src/new.ts", "/c/Work/App/src/main.ts"]) {
    expect([verdict(read(path)), verdict(write(path))]).toEqual(["allow mode", "allow mode"]);
  }
  expect(verdict(command("cd /c/work/app/src && cat main.ts *.ts $PWD/main.ts /tmp/log"))).toBe("allow mode");
  for (const path of ["..\\x", "D:/x", "~\\x", "\\Work\\Apple", "junction/x"]) {
    expect(verdict(read(path))).toBe("deny workspace-only");
  }
  expect(judge(read("d:\\x\\y")).reason).toStartWith("D:/x/y: ");
  expect(verdict(remove(".git"))).toBe("deny own-state");
  expect(verdict(command("cat /d/other/.env"))).toBe("deny secrets");
  expect(shownFrom(CWD, "C:\\Work\\App\\src\\a.ts")).toBe("src/a.ts");
});

test.each([
  ["a.txt:hidden", "names a stream"],
  ["src/NUL.txt", "names a Windows device"],
  ["com1", "names a Windows device"],
  ["a.txt.", "ends in a dot or a space"],
  ["C:a.txt", "is relative to a drive"],
  ["\\\\.\\pipe\\x", "rules cannot follow"],
  ["\\\\?\\GLOBALROOT\\Device\\HarddiskVolume1\\x", "rules cannot follow"],
  ["\\\\localhost\\Users\\Me", "rules cannot follow"],
  ["//box/c$/Work/App/.env", "rules cannot follow"],
])("a file tool refuses %s", (path, why) => {
  expect(onWindows().judge(write(path))).toMatchObject({ decision: "deny", reason: expect.stringContaining(why) });
});

test("a walk keeps to the rules, and goes on past a file named like a device", () => {
  const mayRead = onWindows({ rules: [deny("src\\secret.ts")] }).readFilter();
  const names = ["aux\\nul", "src\\main.ts", "src\\Secret.ts", "src\\b.ts", "src\\.ENV"];
  expect(names.map((name) => mayRead(`${CWD}\\${name}`))).toEqual([true, true, false, true, false]);
});

test("another machine's share is judged without being looked at", () => {
  const { verdict, looked } = onWindows();
  expect(verdict(read("\\\\?\\UNC\\box\\share\\a"))).toBe("deny workspace-only");
  expect(verdict(command("cd //box/share && cat * && git -C . log"))).toBe("ask outside-read");
  expect(looked.filter((path) => path.includes("box"))).toEqual([]);
});

test.each(["C:\\Users\\Me\\.aws", "c:/users/*/.aws/**", "//c/Users/Me/.aws", "/Users/Me/.aws", "~\\.aws", "//**/.aws"])(
  "the pattern %s names a folder at home",
  (pattern) => {
    const { verdict } = onWindows({ rules: [deny(pattern)] });
    expect(verdict(command("cat ~/.aws/credentials"))).toBe("deny mine");
    expect(verdict(read("src/main.ts"))).toBe("allow mode");
  },
);

test("settings roam, and history stays on the machine", () => {
  const env = { HOME: "/c/Users/Me", APPDATA: "C:\\Roaming", LOCALAPPDATA: "C:\\Local" };
  expect(userFolders(env, "C:\\Users\\Me")).toEqual({
    home: "C:\\Users\\Me",
    config: "C:\\Roaming\\cst-ptc",
    data: "C:\\Local\\cst-ptc",
  });
  expect(userFolders({ ...env, HOME: "/home/me" }, "/home/me").config).toBe("/home/me/.config/cst-ptc");
});
