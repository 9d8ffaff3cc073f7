// The checker process. Each line of its input is a JSON string: the SDK, then programs. It answers each program.
import { endWithParent } from "../end-with-parent.ts";
import { standardChannel } from "../standard-channel.ts";

export async function serveChecker(): Promise<void> {
  endWithParent();
  try {
    const { createProgramCheck, WARM_UP_PROGRAM } = await import("#sdk-gen/check/check.ts");
    const { receive, send } = standardChannel();
    const check = createProgramCheck(JSON.parse((await receive()) ?? '""'));
    check(WARM_UP_PROGRAM);
    for (let line = await receive(); line; line = await receive()) send(`${JSON.stringify(check(JSON.parse(line)))}\n`);
  } finally {
    // A plain exit would wait for the watchdog's thread.
    process.kill(process.pid, "SIGKILL");
  }
}
