// `cst-ptc demo`: a scripted model repairs a small project. The project is plain sh, so it needs nothing installed.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readSettings } from "#config/settings.ts";
import { findTuning } from "#config/tuning.ts";
import { openSession } from "#conversation/session/open-session.ts";
import { Extensions } from "#extensions/extensions.ts";
import { findFolders } from "#guards/config/folders.ts";
import { presetScopes } from "#guards/policy/scopes.ts";
import type { Model } from "#model/providers/provider.ts";
import { localPlatform } from "#platform/local/platform.ts";
import { ownTemp } from "#system/process/temp.ts";
import { jsonView, TextView } from "./event-views.ts";
import type { Invocation } from "./invocation.ts";
import { closeOnExit, EXIT, interruption, stderr, stdout } from "./process.ts";

const TEST_COMMAND = "sh test.sh";
const TASK = "The test of this project fails. Find out why, and fix it.";

const PROJECT = {
  "price.sh": `# total PRICE COUNT PERCENT_OFF
total() {
  echo $(($1 * $2 * (100 + $3) / 100))
}
`,
  "test.sh": `. ./price.sh
got=$(total 50 4 10)
if [ "$got" = 180 ]; then
  echo "PASS: 4 x 50 less 10% is 180"
else
  echo "FAIL: 4 x 50 less 10% should be 180, got $got"
  exit 1
fi
`,
};

const RUN_TEST = `await tools.run_shell({ command: "${TEST_COMMAND}" })`;

const FIXES = { "Drop the discount": "100", "Subtract it": "100 - $3", "Divide by it": "100 / $3" };

const STEPS = [
  {
    say: "I will read the code and run the test.",
    description: "Look at the project",
    code: `console.log(await tools.read_file({ path: "price.sh" }));
return ${RUN_TEST};`,
  },
  {
    say: "The guards refused: no command or change without a goal. I will set one first.",
    description: "Set a goal and run the test",
    code: `await tools.create_goal({ objective: "The test passes", check: "${TEST_COMMAND}", todos: ["Fix the discount"] });
return ${RUN_TEST};`,
  },
  {
    say: "I will try three fixes at once, each in a private copy, and keep the one that passes.",
    description: "Try three fixes, and merge the proven one",
    code: `const tried = await Promise.all(${JSON.stringify(Object.keys(FIXES))}.map((idea) =>
  tools.task({ description: idea, prompt: idea, isolate: true, check: "${TEST_COMMAND}" })));
await tools.merge_task({ id: tried.find((one) => one.proven).id });
return ${RUN_TEST};`,
  },
];

/** The steps of the subagent that was given this idea. */
function attemptSteps(fix: string): typeof STEPS {
  const code = `await tools.edit_file({ path: "price.sh", old_string: "100 + $3", new_string: "${fix}" });`;
  return [{ say: "", description: "Change the formula", code }];
}

const scriptedModel: Model = {
  provider: "demo",
  name: "scripted",
  async reply({ messages }, onPiece) {
    const [, fix] =
      Object.entries(FIXES).find(([idea]) =>
        messages.some(({ type, text }) => type === "user" && text.startsWith(idea)),
      ) ?? [];
    const step = (fix ? attemptSteps(fix) : STEPS)[messages.filter(({ type }) => type === "assistant").length];
    const passed = messages.at(-1)?.text.includes("PASS");
    const answer = passed ? "Fixed the sign of the discount in price.sh. The test passes." : "The test still fails.";
    const text = step?.say ?? (fix ? "Done." : answer);
    onPiece({ type: "text", text: `\n${text}` });
    const calls = step ? [{ id: "", name: "run_code", arguments: JSON.stringify(step) }] : [];
    return { message: { type: "assistant", text, calls }, cut: false };
  },
};

/** Everything but the model is real. The user's own settings and policies play no part, and none of their files is touched. */
export async function demo({ flags, env }: Invocation): Promise<number> {
  const top = mkdtempSync(join(ownTemp(env), "cst-ptc-demo-"));
  const workspace = join(top, "project");
  mkdirSync(workspace);
  for (const [name, text] of Object.entries(PROJECT)) writeFileSync(join(workspace, name), text);

  const narrate = flags.json ? stderr : stdout;
  narrate(`Demo: the model is scripted. The sandbox, the guards and the tools are the real ones.\n\n> ${TASK}\n`);
  const folders = { ...findFolders(workspace, env), config: join(top, "config"), data: join(top, "data") };
  const place = {
    folders: { ...folders, home: top },
    holders: [],
    workspaceConfig: false,
    env,
    inheritable: () => ({}),
    warn: stderr,
  };
  const extensions = new Extensions(place);
  await extensions.load();
  const platform = localPlatform({
    settings: readSettings(folders.config),
    untrusted: [],
    folders,
    extensions,
    env: { ...env, XDG_CACHE_HOME: join(top, "cache") },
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
