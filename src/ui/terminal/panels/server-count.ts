import type { Extensions } from "#extensions/extensions.ts";

const LOOK_EVERY_MS = 500;

export interface ServerCount {
  connected: number;
  failed: number;
  all: number;
}

export function serverCount({ mcp }: Extensions): ServerCount {
  const states = (mcp?.status() ?? []).map(({ state }) => state).filter((state) => state !== "disabled");
  const count = (wanted: string) => states.filter((state) => state === wanted).length;
  return { connected: count("connected"), failed: count("failed"), all: states.length };
}

/** Servers connect and crash in the background, and no event of the conversation tells of it. */
export function watchServerCount(extensions: Extensions, changed: () => void): Timer {
  let last = serverCount(extensions);
  const look = (): void => {
    const now = serverCount(extensions);
    if (!Bun.deepEquals(now, last)) changed();
    last = now;
  };
  return setInterval(look, LOOK_EVERY_MS).unref();
}
