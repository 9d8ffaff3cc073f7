// The set-up steps are shared with the command line, which speaks English. This is their Chinese.
import type { Look } from "../look.ts";

const CHINESE: readonly [RegExp, string][] = [
  [/^Welcome to cst-ptc\. It needs.*/, "欢迎使用 cst-ptc。它需要一个模型才能处理你的项目。"],
  [/^Welcome to cst-ptc\. Several.*/, "欢迎使用 cst-ptc。多个服务商已设置密钥，使用哪一个？"],
  [/^Use (.+), whose key is already set$/, "使用 $1（密钥已设置）"],
  [/^Enter a key for (.+)$/, "输入 $1 的密钥"],
  [/^Set up (.+)$/, "设置 $1"],
  [/^Choose a provider, a key and a model$/, "选择服务商、密钥和模型"],
  [/^Watch the demo.*/, "观看演示（无需密钥）"],
  [/^Sign in with OpenRouter.*/, "在浏览器中登录 OpenRouter"],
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
export function translated(english: string, look: Look): string {
  const entry = CHINESE.find(([pattern]) => pattern.test(english));
  return look.say({ en: english, zh: entry ? english.replace(...entry) : english });
}
