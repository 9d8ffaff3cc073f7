import { describe, expect, test } from "bun:test";
import { EXECUTABLE } from "#test/support/executable.ts";
import { until } from "#test/support/product.ts";
import { lacks as lacksProgram } from "#test/support/programs.ts";
import { scratch } from "#test/support/scratch.ts";
import { lacks } from "./os-sandbox/confined.ts";

/** Each job holds a lock for as long as it lives: in the background, in a group of its own, as a daemon, with no environment. */
const JOBS = `trap '' HUP TERM
flock one sh -c ': > one.up; sleep 60' &
timeout 60 flock two sh -c ': > two.up; sleep 60' &
(setsid flock three sh -c ': > three.up; sleep 60' &)
env -i setsid -w flock four sh -c ': > four.up; sleep 60'`;
const LOCKS = ["one", "two", "three", "four"];

describe.skipIf(lacksProgram("flock"))("after kill -9 of the agent", () => {
  for (const [sandbox, tool] of [
    ["off", "run_shell"],
    ["off", "terminal_session"],
    ["landlock", "run_shell"],
    ["seccomp", "run_shell"],
  ]) {
    test.skipIf(sandbox !== "off" && lacks(sandbox))(
      `no job of ${tool} is left, with the sandbox ${sandbox}`,
      async () => {
        const place = scratch({ "jobs.sh": JOBS });
        const code = `await tools.create_goal({ objective: "g", todos: ["a"] });
        await tools.${tool}({ ${tool === "run_shell" ? "" : 'action: "exec", '}command: "sh jobs.sh" });
        await new Promise((done) => setTimeout(done, 20000));`;
        const agent = Bun.spawn([...EXECUTABLE, "run", "-", ...(sandbox === "off" ? ["-y"] : [])], {
          cwd: place.root,
          env: { ...place.env, CST_SANDBOX: sandbox },
          stdin: Buffer.from(code),
          stderr: "ignore",
        });
        const held = () => LOCKS.filter((lock) => !Bun.spawnSync(["flock", "-n", place.path(lock), "true"]).success);
        await until(() => LOCKS.every((lock) => place.exists(`${lock}.up`)));
        expect(held()).toEqual(LOCKS);
        agent.kill("SIGKILL");
        await until(() => held().length === 0);
      },
    );
  }
});
