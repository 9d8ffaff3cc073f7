import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readSettings } from "#config/settings.ts";
import { findTuning } from "#config/tuning.ts";
import { openSession } from "#conversation/session/open-session.ts";
import { Extensions } from "#extensions/extensions.ts";
import { findFolders } from "#guards/config/folders.ts";
import { presetScopes } from "#guards/policy/scopes.ts";
import { localPlatform } from "#platform/local/platform.ts";
import { ownTemp } from "#system/process/temp.ts";
import { closeOnExit, EXIT, interruption } from "../exit.ts";
import type { Invocation } from "../invocation.ts";
import { jsonView } from "../json-view.ts";
import { stderr, stdout } from "../stdio.ts";
import { TextView } from "../text-view.ts";
import { PROJECT, scriptedModel, TASK, TEST_COMMAND } from "./script.ts";

/** Everything but the model is real. The user's own settings and policies play no part, and none of their files is touched. */
export async function demo({ flags, env }: Invocation): Promise<number> {
  const top = mkdtempSync(join(ownTemp(env), "cst-ptc-demo-"));
  const workspace = join(top, "project");
  mkdirSync(workspace);
  for (const [name, text] of Object.entries(PROJECT)) writeFileSync(join(workspace, name), text);

  const narrate = flags.json ? stderr : stdout;
  narrate(`Demo: the model is scripted. The sandbox, the guards and the tools are the real ones.\n\n> ${TASK}\n`);
  const folders = { ...findFolders(workspace, env), config: join(top, "config"), data: join(top, "data") };
  const place = { folders, holders: [], workspaceConfig: false, env, inheritable: () => ({}), warn: stderr };
  const platform = localPlatform({
    settings: readSettings(folders.config),
    untrusted: [],
    folders,
    extensions: new Extensions(place),
    env,
    scopes: [
      { origin: "the demo", policy: { rules: [{ id: "demo-test", decision: "allow", commands: [TEST_COMMAND] }] } },
      ...presetScopes(["standard"]),
    ],
    presets: [],
    guards: { mode: "auto", sandbox: "auto" },
    tuning: findTuning({}, {}),
  });
  const session = openSession(platform, {
    stored: platform.sessions.create(platform.sessions.newId()),
    kind: "chat",
    settings: platform.settings,
    emit: flags.json ? jsonView() : new TextView({ write: stdout, streamText: true, showCode: true }).show,
  });
  closeOnExit(session);
  process.on("exit", () => rmSync(top, { recursive: true, force: true }));

  const done = await session.turn({ text: TASK, signal: interruption() }, scriptedModel);
  narrate("\nTo put a real model to work on your own project, run cst-ptc in its folder.\n");
  return done.status === "ok" && !done.goal?.proven ? EXIT.error : EXIT[done.status];
}
