import { expect, test } from "bun:test";
import fc from "fast-check";
import { onWindows } from "#test/support/caseless-machine.ts";
import { command } from "#test/support/chain.ts";

const SEEDED = { seed: 12, numRuns: 500 };
const rules = [
  { id: "no-push", decision: "deny", commands: ["git push", "Shutdown.exe"] },
  { id: "tests", decision: "allow", commands: ["npm test", "./build.cmd"] },
];
const bash = onWindows({ rules });
const cmd = onWindows({ rules, shell: "cmd" });

test.each([
  ["dir /b /s src & type src\\main.ts", "allow mode"],
  ['git log --format="a & b" 2>&1 | rg "x (y)" >NUL', "allow mode"],
  ["cd src && type main.ts", "allow mode"],
  ["dir *.ts", "allow mode"],
  ["NPM.CMD test", "allow tests"],
  [".\\Build.cmd", "allow tests"],
  [".\\build.exe", "ask mode"],
  [".\\git.exe status", "ask mode"],
  ['"/bin/git" status', "ask mode"],
  ["echo a \\& del src\\main.ts", "ask mode"],
  ["echo # & del src\\main.ts", "ask mode"],
  ["echo a > b.txt", "ask mode"],
  ["sort /o src\\main.ts", "ask mode"],
  ["date 01-01-2001", "ask mode"],
  ["cd missing & type main.ts", "ask mode"],
  ["set GIT_DIR=x && npm test", "ask no-push"],
  ["echo 'a & git push & echo '", "deny no-push"],
  ["g^it pu^sh", "deny no-push"],
  ['@"C:\\Program Files\\Git\\cmd\\GIT.EXE" push', "deny no-push"],
  [";git push", "deny no-push"],
  ["(git push)", "deny no-push"],
  ["2>nul shutdown/s", "deny no-push"],
  ["echo %X%", "ask no-push"],
  ["if 1==1 git push", "ask no-push"],
  ["call git push", "ask no-push"],
  ["powershell -c git push", "ask no-push"],
  ["type .env", "deny secrets"],
  ["TYPE.env", "deny secrets"],
  ["type src\\main.ts,.env", "deny secrets"],
  ["type .e*", "deny secrets"],
  ["rg x < .env", "deny secrets"],
  ["cd src && type ..\\.env", "deny secrets"],
  ["copy .env out.txt", "deny secrets"],
  ["ren .env out.txt", "deny secrets"],
  ["rd /s /q .git", "deny own-state"],
  ["del /s config", "deny own-state"],
  ["echo x>.git\\config", "deny own-state"],
])("cmd: %s", (line, expected) => {
  const verdict = cmd.verdict(command(line));
  expect(expected.startsWith("ask") ? verdict.split(" ")[0] : verdict).toBe(
    expected.startsWith("ask") ? "ask" : expected,
  );
});

/** How cmd finds the commands of a line without variables: a quote toggles, and a caret outside quotes escapes. */
function commandsIn(line) {
  const commands = [""];
  let quoted = false;
  for (let at = 0; at < line.length; at++) {
    if (line[at] === '"') quoted = !quoted;
    if (!quoted && "&|".includes(line[at])) commands.push("");
    else commands[commands.length - 1] += !quoted && line[at] === "^" ? (line[++at] ?? "") : line[at];
  }
  return commands.map((text) => text.trim());
}

test("cmd: a line is never allowed while cmd would find a deletion in it", () => {
  const piece = fc.constantFrom(...`" ' \\ ^ & | # ; $( ) \` a`.split(" "), " ", "& del x ", "| del x ");
  fc.assert(
    fc.property(
      fc.constantFrom("echo ", "git log ", "npm test "),
      fc.array(piece, { maxLength: 8 }),
      (start, pieces) => {
        const line = start + pieces.join("");
        const deletes = commandsIn(line).some((text) => text.startsWith("del x"));
        expect(deletes && cmd.judge(command(line)).decision === "allow").toBe(false);
      },
    ),
    SEEDED,
  );
});

test("cmd: a line with a variable or an escape is never allowed, and proves nothing", () => {
  fc.assert(
    fc.property(fc.nat(9), fc.constantFrom("%X%", "%X:~0,1%", "!X!", "^", '\\"', "\n"), (at, sign) => {
      const { decision, effects } = cmd.judge(command(`${"npm test ".slice(0, at)}${sign}${"npm test ".slice(at)}`));
      expect(decision).not.toBe("allow");
      expect(effects.some(({ decisive }) => decisive)).toBe(false);
    }),
    SEEDED,
  );
});

test("a denied program is denied in any case, with any suffix and from any folder", () => {
  const folder = fc.constantFrom("", "C:\\Git\\cmd\\", "c:/git/", ".\\", "C:");
  const suffix = fc.mixedCase(fc.constantFrom("", ".exe", ".cmd", ".bat", ".com", ".exe."));
  fc.assert(
    fc.property(folder, fc.mixedCase(fc.constant("git")), suffix, (...parts) => {
      const program = parts.join("");
      expect(bash.verdict(command(`'${program}' push`))).toBe("deny no-push");
      expect(cmd.verdict(command(`"${program}" push`))).toBe("deny no-push");
      expect(cmd.verdict({ kind: "program", argv: [program, "push"] })).toBe("deny no-push");
    }),
    SEEDED,
  );
});

test.each([
  ["ls src | sort && Git.exe status", "allow"],
  ["npm.cmd test", "allow"],
  ["'src\\cat' src/main.ts", "ask"],
  ["Path=. git status", "ask"],
  ["git_dir=x npm test", "ask"],
  ["cmd //c 'git push'", "ask"],
  ["rg x '.e*'", "deny"],
  ["SH.EXE -c 'git push'", "deny"],
])("Git Bash: %s", (line, decision) => {
  expect(bash.judge(command(line)).decision).toBe(decision);
});
