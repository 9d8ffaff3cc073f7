import { onTestFinished } from "bun:test";
import { loadPlugins } from "#extensions/plugins/plugins.ts";
import { commandEnvironment } from "#system/process/environment.ts";
import { scratch } from "#test/support/scratch.ts";

export const never = new AbortController().signal;

/**
 * The files of a plugin of the user's, whose worker answers with the body `answer`. That sees `method`, `params`, `id`,
 * `send` and a lasting `kept`. Every request is noted in the workspace's neighbour `outside/NAME.log`.
 */
export function workerPlugin(name, worker, answer, more = {}) {
  const script = `
    import fs from "node:fs";
    import { createInterface } from "node:readline";
    const send = (frame) => console.log(JSON.stringify(frame));
    const kept = {};
    for await (const line of createInterface({ input: process.stdin })) {
      fs.appendFileSync(process.env.CST_WORKSPACE + "/../outside/${name}.log", line + "\\n");
      const { id, method, params } = JSON.parse(line);
      try { send({ id, result: await (async () => { ${answer} })() }); } catch (error) { send({ id, error: error.message }); }
    }`;
  return {
    [`../config/plugins/${name}/plugin.json`]: JSON.stringify({
      worker: { command: ["node", "worker.mjs"], ...worker },
      ...more,
    }),
    [`../config/plugins/${name}/worker.mjs`]: script,
  };
}

export function requestsTo(place, name) {
  const log = `../outside/${name}.log`;
  return place.exists(log) ? place.read(log).trim().split("\n").map(JSON.parse) : [];
}

export function isAlive(pid) {
  const { stdout } = Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)]);
  return /^\s*[^Z\s]/.test(stdout.toString());
}

/** Plugins in this process. */
export function rig(files = {}, variables = {}) {
  const disk = scratch(files);
  const env = { ...disk.env, ...variables };
  const warnings = [];
  const place = {
    folders: { workspace: disk.root, home: disk.home, temp: disk.tmp, config: disk.config, data: disk.data },
    holders: [disk.root],
    workspaceConfig: true,
    env,
    inheritable: () => commandEnvironment(env, []),
    warn: (text) => warnings.push(text),
  };
  function load() {
    const plugins = loadPlugins(place);
    onTestFinished(() => plugins.close());
    const call = (name, args = {}, signal = never) =>
      plugins
        .tools()
        .find((tool) => tool.name === name)
        .run(args, { signal });
    return { ...plugins, call };
  }
  return { ...disk, place, warnings, load };
}

/** The message of a rejection. `expect().rejects` would keep child processes' events waiting. */
export const failureOf = (promise) =>
  promise.then(
    () => "it did not fail",
    (error) => error.message,
  );
