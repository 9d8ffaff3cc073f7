import { expect, test } from "bun:test";
import fc from "fast-check";
import { onMac } from "#test/support/caseless-machine.ts";
import { command, read, write } from "#test/support/chain.ts";

const deny = (more) => ({ id: "mine", decision: "deny", ...more });

test("no case or Unicode form gets past a rule, whether the file exists or not", () => {
  const name = fc.constantFrom("café", "résumé", "Ångström", "straße", "keys");
  const form = fc.constantFrom("NFC", "NFD");
  fc.assert(
    fc.property(name, form, form, fc.boolean(), (folder, inRule, inCall, upper) => {
      const { verdict, readFilter } = onMac({ rules: [deny({ paths: [`${folder.normalize(inRule)}/`] })] });
      const mayRead = readFilter();
      const path = `${(upper ? folder.toUpperCase() : folder).normalize(inCall)}/menu.txt`;
      expect([verdict(read(path)), verdict(write(path))]).toEqual(["deny mine", "deny mine"]);
      expect(["a.txt", path].map((name) => `/Users/me/app/${name}`).map((each) => mayRead(each))).toEqual([
        true,
        false,
      ]);
    }),
    { seed: 13, numRuns: 100 },
  );
});

test.each([".GIT/hooks/x", ".g\u200cit/hooks/x", "server.\u212aey", "id_r\u017fa"])(
  "%s is what it folds to",
  (path) => {
    expect(onMac().verdict(write(path))).toStartWith("deny");
  },
);

test("the workspace is itself in any case", () => {
  expect(onMac().verdict(write("/users/ME/App/new.txt"))).toBe("allow mode");
});

test("a program's name has no case", () => {
  const { verdict } = onMac({ rules: [deny({ commands: ["git push"] })] });
  for (const line of ["GIT push", "/USR/BIN/Git push", "ENV git push"])
    expect(verdict(command(line))).toBe("deny mine");
  expect(verdict(command("RM -r .git"))).toBe("deny own-state");
});

test("/tmp, /etc and /var are the same folders under /private", () => {
  expect(onMac().verdict(command("cat /tmp/a /private/tmp/a /etc/hosts"))).toBe("allow mode");
  const { verdict } = onMac({ rules: [deny({ paths: ["/etc/hosts", "//var/db"] })] });
  for (const path of ["/etc/hosts", "/private/etc/hosts", "/private/var/db/x"]) {
    expect(verdict(command(`cat ${path}`))).toBe("deny mine");
  }
});
