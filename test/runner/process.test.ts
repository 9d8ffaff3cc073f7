import { expect, onTestFinished, test } from "bun:test";
import { join } from "node:path";

const SPIN = "console.log('spinning'); Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)";
const output = (...command) => Bun.spawnSync(command).stdout.toString().trim();

function startParent(...programs) {
  const parent = Bun.spawn([process.execPath, join(import.meta.dir, "parent.ts"), ...programs], { stdin: "pipe" });
  onTestFinished(() => parent.kill("SIGKILL"));
  const reader = parent.stdout.getReader();
  let said = "";
  const hear = async (words) => {
    while (!said.includes(words)) {
      const { value } = await reader.read();
      if (!value) throw new Error(`The parent ended, having said: ${said}`);
      said += Buffer.from(value);
    }
  };
  const runnerId = () => {
    const id = Number(output("pgrep", "-P", String(parent.pid)));
    expect(id).toBeGreaterThan(1);
    return id;
  };
  return { parent, hear, runnerId };
}

async function ends(pid) {
  for (let tries = 0; tries < 200; tries++) {
    if (/^(Z|$)/.test(output("ps", "-o", "stat=", "-p", String(pid)))) return true;
    await Bun.sleep(25);
  }
  process.kill(pid, "SIGKILL");
  return false;
}

test.each([[[]], [["return 1"]]])("an idle runner does not keep its parent alive, after %j", async (programs) => {
  expect(await startParent(...programs).parent.exited).toBe(0);
});

test("a runner stuck in a built-in has its own process group, and dies with its killed parent", async () => {
  const { parent, hear, runnerId } = startParent(SPIN);
  await hear("spinning");
  const runner = runnerId();
  expect(Number(output("ps", "-o", "pgid=", "-p", String(runner)))).toBe(runner);
  parent.kill("SIGKILL");
  expect(await ends(runner)).toBe(true);
});

test.each([
  ["at work", SPIN, "spinning"],
  ["while idle", "return 'first'", "first"],
])("the next program runs after a runner is killed %s", async (_, code, words) => {
  const { parent, hear, runnerId } = startParent(code, "return 'second'");
  await hear(words);
  process.kill(runnerId(), "SIGKILL");
  parent.stdin.write("\n");
  parent.stdin.end();
  await hear("second");
  expect(await parent.exited).toBe(0);
});
