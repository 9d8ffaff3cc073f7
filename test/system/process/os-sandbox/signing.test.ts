import { describe, expect, onTestFinished, test } from "bun:test";
import { relayedLine } from "#system/process/os-sandbox/gpg-relay.ts";
import { lacks as lacksProgram } from "#test/support/programs.ts";
import { confined, KINDS, lacks } from "./confined.ts";

const COMMIT = "touch b && git add b && git commit -qm signed";

test.each([
  ["PKSIGN", "PKSIGN"],
  ["EXPORT_KEY abc", "FORBIDDEN"],
  ["OPTION putenv=LD_PRELOAD=/tmp/x", "NOP"],
  ["OPTION ttyname=/home/a/.bashrc", "NOP"],
  ["OPTION ttyname=/dev/pts/1", "OPTION ttyname=/dev/pts/1"],
])("gpg-agent hears %s as %s", (line, heard) => {
  expect(relayedLine(line, { GPG_TTY: "/dev/pts/1" })).toBe(heard);
});

for (const kind of KINDS) {
  describe.skipIf(lacks(kind))(`a signed commit under ${kind}`, () => {
    function signingWithSsh() {
      const c = confined(kind, { a: "a", "../home/.ssh/config": "" });
      c.commit();
      const key = `${c.home}/.ssh/id_ed25519`;
      c.host(`ssh-keygen -q -t ed25519 -N '' -f ${key}; echo "* $(cat ${key}.pub)" > ../outside/signers
        git config gpg.format ssh; git config commit.gpgsign true; git config user.signingkey '~/.ssh/id_ed25519.pub'
        git config gpg.ssh.allowedSignersFile ${c.outside}/signers`);
      return { c, key, paths: { may: (_, path) => path !== key, outside: [key] } };
    }

    test.skipIf(lacksProgram("ssh-agent"))("with an ssh key that stays hidden", async () => {
      const { c, key, paths } = signingWithSsh();
      expect(await c.run(`${COMMIT}; cat ${key} 2>/dev/null`, { paths })).toMatchObject({ stdout: "", stderr: "" });
      expect(c.host("git log -1 --format=%s%G?")).toBe("signedG\n");
    });

    test.skipIf(lacksProgram("ssh-agent"))("with a key that only the user's ssh-agent has", async () => {
      const { c, key } = signingWithSsh();
      c.env.SSH_AUTH_SOCK = `${c.home}/.ssh/s`;
      const agent = Bun.spawn(["ssh-agent", "-D", "-a", c.env.SSH_AUTH_SOCK]);
      onTestFinished(() => agent.kill());
      await agent.stdout.getReader().read();
      c.host(`ssh-add -q ${key}; rm ${key}`);
      expect(await c.run(COMMIT)).toMatchObject({ exitCode: 0, stderr: "" });
      expect(c.host("git log -1 --format=%s%G?")).toBe("signedG\n");
    });

    test.skipIf(lacksProgram("gpg-agent"))("with a gpg key whose passphrase the user's agent remembers", async () => {
      const c = confined(kind, { a: "a" });
      c.commit();
      const gpg = "gpg -q --batch --pinentry-mode loopback --passphrase word";
      c.host(`mkdir -m 700 ~/.gnupg; echo 's2k-count 65536' > ~/.gnupg/gpg-agent.conf
        ${gpg} --quick-gen-key 'A <a@example.com>' ed25519; ${gpg} --sign < a; git config commit.gpgsign true`);
      try {
        expect(await c.run(COMMIT)).toMatchObject({ exitCode: 0, stderr: "" });
        expect(c.host("git log -1 --format=%s%G?")).toBe("signedG\n");
      } finally {
        c.host("gpgconf --kill gpg-agent");
      }
    });
  });
}
