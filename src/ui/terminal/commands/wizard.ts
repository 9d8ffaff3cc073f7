// The set-up wizard and the first run, asked in dialogs.

import type { ConnectionFlags, Endpoint } from "#config/connection.ts";
import { afterWelcome, DEMO, welcome } from "#config/wizard/first-run.ts";
import type { Choice, PickOptions, Questions, Wizard } from "#config/wizard/questions.ts";
import { modelFetch } from "#platform/local/model-fetch.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Dialogs } from "../dialogs/dialogs.ts";
import type { Look } from "../look.ts";

export interface WizardContext {
  dialogs: Dialogs;
  look: Look;
  env: Environment;
  /** The folder of settings.json and the credentials. */
  config: string;
  /** Shows progress messages, such as where a key was saved. */
  note?(text: string): void;
}

class Dismissed extends Error {}

/** Undefined when a dialog is dismissed, and then nothing has been saved. */
export async function withWizard<Result>(
  setup: WizardContext,
  steps: (wizard: Wizard) => Promise<Result>,
): Promise<Result | undefined> {
  const { env, config } = setup;
  try {
    return await steps({ ask: new DialogQuestions(setup), env, config, modelFetch });
  } catch (error) {
    if (error instanceof Dismissed) return undefined;
    throw error;
  }
}

class DialogQuestions implements Questions {
  /** What went wrong with the last answer. It comes with the next question, since a first run has no transcript. */
  private remark = "";

  constructor(private readonly setup: WizardContext) {}

  async pick(question: string, choices: readonly Choice[], { preferred, open }: PickOptions = {}): Promise<string> {
    const { dialogs, look, note } = this.setup;
    // A picker's title is one line, with no room for a remark.
    const remark = this.takeRemark();
    if (remark && !note) await dialogs.page(look.say({ en: "Set-up", zh: "设置" }), remark);
    const shown = choices.map(({ value, label }) => ({
      value,
      label: translated(label, look),
      current: value === preferred,
    }));
    return answered(await dialogs.pick(translated(question, look), shown, open ? { other: (text) => text } : {}));
  }

  async text(question: string, preferred = "", signal?: AbortSignal): Promise<string> {
    return answered(await this.setup.dialogs.ask(this.title(question), { initial: preferred, signal })) || preferred;
  }

  async secret(question: string): Promise<string> {
    return answered(await this.setup.dialogs.ask(this.title(question), { secret: true }));
  }

  say(line: string): void {
    const text = translated(line, this.setup.look);
    const isProgress = line.endsWith("…");
    this.remark = isProgress ? "" : text;
    this.setup.note?.(text);
  }

  private title(question: string): string {
    return [this.takeRemark(), translated(question, this.setup.look)].filter(Boolean).join("\n");
  }

  private takeRemark(): string {
    const { remark } = this;
    this.remark = "";
    return remark;
  }
}

function answered(answer: string | undefined): string {
  if (answer === undefined) throw new Dismissed();
  return answer.trim();
}

/** Resolves to an endpoint with its key, to the wish to see the demo, or to undefined when the user leaves. */
export async function firstRunWizard(
  setup: WizardContext & { flags: ConnectionFlags },
): Promise<Endpoint | "demo" | undefined> {
  const { dialogs, look, flags } = setup;
  const { question, choices } = welcome(setup, flags);
  const shown = choices.map(({ value, label }) => ({ value, label: translated(label, look) }));
  // Dismissing a later question comes back to the welcome.
  for (;;) {
    const picked = await dialogs.pick(translated(question, look), shown);
    if (picked === undefined) return undefined;
    if (picked === DEMO) return "demo";
    const chosen = await withWizard(setup, (wizard) => afterWelcome(wizard, flags, picked));
    if (chosen) return chosen;
  }
}

/** The set-up steps are shared with the command line, which is English only, so they are translated here. */
const CHINESE: readonly [RegExp, string][] = [
  [/^Welcome to cst-ptc\. It needs.*/, "欢迎使用 cst-ptc。它需要一个模型才能处理你的项目。"],
  [/^Welcome to cst-ptc\. Several.*/, "欢迎使用 cst-ptc。多个服务商已设置密钥，使用哪一个？"],
  [/^Use (.+), whose key is already set$/, "使用 $1（密钥已设置）"],
  [/^Enter a key for (.+)$/, "输入 $1 的密钥"],
  [/^Set up (.+)$/, "设置 $1"],
  [/^Choose a provider, a key and a model$/, "选择服务商、密钥和模型"],
  [/^Watch the demo.*/, "观看演示（无需密钥）"],
  [/^Sign in with OpenRouter.*/, "在浏览器中登录 OpenRouter"],
  [/^Continue with ChatGPT$/, "使用 ChatGPT 继续"],
  [/^Your ChatGPT plan$/, "你的 ChatGPT 套餐"],
  [/^Stay signed in$/, "保持登录"],
  [/^Use another account$/, "使用其他账号"],
  [/^Sign out$/, "退出登录"],
  [/^Signed out\.$/, "已退出登录。"],
  [/^Signed out here.*/, "已在本机退出，但 OpenAI 未确认。请在 ChatGPT 中断开 cst-ptc。"],
  [/^Signed in\. .*: /, "已登录。请求将计入你的 ChatGPT 套餐："],
  [/^Approve the sign-in at\n(.+)\n.*/, "请在此页面批准登录：\n$1\n若浏览器在另一台机器上，请粘贴它最后停留的地址"],
  [/^The sign-in failed\. /, "登录失败。"],
  [/^Your (\w+), for (.+)$/, "你的 $1，用于 $2"],
  [/^API key for (.+) \(not shown; Enter signs in.*/, "$1 的 API 密钥（不显示；直接回车则在浏览器中登录）"],
  [/^Provider$/, "服务商"],
  [/^other$/, "其他"],
  [/^(.+) \(has a key\)$/, "$1（已有密钥）"],
  [/^(.+) \(needs no key\)$/, "$1（无需密钥）"],
  [/^A name for it$/, "给它起个名字"],
  [/^A name has letters.*/, "名字只能包含字母、数字和 . _ -。"],
  [/^API base$/, "API 地址"],
  [/^Give .*http.*/, "请输入以 http:// 或 https:// 开头的地址，例如 https://api.example.com/v1。"],
  [/^Its format$/, "接口格式"],
  [/^Model$/, "模型"],
  [/^(.+) \(not listed by the API\)$/, "$1（API 未列出）"],
  [/^API key for (.+) \(not shown\)$/, "$1 的 API 密钥（不显示）"],
  [/^API key for (.+) \(not shown; Enter for none\)$/, "$1 的 API 密钥（不显示；不需要则直接回车）"],
  [/^API key for (.+) \(not shown; Enter keeps the one from (.+)\)$/, "$1 的 API 密钥（不显示；回车沿用 $2 中的密钥）"],
  [/^A key is needed\..*/, "需要密钥。服务器不需要密钥时请输入 none。"],
  [/^Checking with (.+)…$/, "正在通过 $1 校验…"],
  [/^(.+) rejected that key\./, "$1 拒绝了这个密钥。"],
  [/^(.+) needs a key\.$/, "$1 需要密钥。"],
  [/^The check failed\. /, "校验失败。"],
  [/^What now\?$/, "接下来怎么办？"],
  [/^Go on without the check$/, "跳过校验，继续"],
  [/^Enter the key again$/, "重新输入密钥"],
  [/^Where should the key be kept\?$/, "密钥保存在哪里？"],
  [/^In the credentials file, which only you can read$/, "凭据文件（只有你能读取）"],
  [/^In the OS keychain$/, "系统钥匙串"],
  [/^Saved in the OS keychain\.$/, "已保存到系统钥匙串。"],
  [/^Saved in (.+), which only you can read\.$/, "已保存到 $1，只有你能读取。"],
  [/^cst-ptc will use (.+) from (.+)\.$/, "cst-ptc 将使用 $2 的 $1。"],
  [/^(\w+) is set, and comes first until you unset it\.$/, "已设置 $1，在取消之前以它为准。"],
];

/** Names, and whatever a server said, stay as they are. */
function translated(english: string, look: Look): string {
  const entry = CHINESE.find(([pattern]) => pattern.test(english));
  return look.say({ en: english, zh: entry ? english.replace(...entry) : english });
}
