import type { Child } from "../child-runner.ts";
import type { TypeFinding } from "../type-checker.ts";

export interface CheckerProcess {
  alive(): boolean;
  /** One program at a time. Gives nothing if the process ends first. */
  ask(code: string): Promise<TypeFinding[] | undefined>;
  kill(): void;
}

export function checkerIn({ send, receive, kill, alive }: Child, sdk: string): CheckerProcess {
  async function ask(code: string): Promise<TypeFinding[] | undefined> {
    send(JSON.stringify(code));
    for (let lines = await receive(); lines; lines = await receive()) {
      if (lines[0]) return JSON.parse(lines[0].text);
    }
    kill();
    return undefined;
  }

  send(JSON.stringify(sdk));
  return { ask, kill, alive };
}
