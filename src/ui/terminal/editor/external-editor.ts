import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "#guards/config/text-file.ts";
import type { Environment } from "#system/process/environment.ts";
import { usersLine } from "#system/process/start-program.ts";
import type { Look } from "../look.ts";

/** The text as the user's editor saved it. Its file is under `data`, where a sandboxed command cannot change it. */
export async function editElsewhere(text: string, data: string, env: Environment, look: Look): Promise<string> {
  const editor = env.VISUAL || env.EDITOR || (process.platform === "win32" ? "notepad" : "vi");
  mkdirSync(data, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(data, "message-"));
  const file = join(folder, "message.md");
  try {
    writeFileSync(file, text, { mode: 0o600 });
    // Through the shell, since the variable may hold arguments: "code --wait".
    const { argv, verbatim } = usersLine(editor, env, file);
    const child = Bun.spawn(argv, {
      // cmd looks for a program in its folder first, so there that is not the workspace.
      cwd: verbatim ? data : undefined,
      windowsVerbatimArguments: verbatim,
      env,
      stdio: ["inherit", "inherit", "inherit"],
    });
    const code = await child.exited;
    if (code === 0) return (readTextFile(file) ?? text).trimEnd();
    throw new Error(
      look.say({
        en: `${editor} ended with code ${code}, so the message is as it was. $VISUAL or $EDITOR names the editor.`,
        zh: `${editor} 以代码 ${code} 退出，消息保持不变。编辑器由 $VISUAL 或 $EDITOR 指定。`,
      }),
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
