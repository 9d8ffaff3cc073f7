// The words by which a command line tool is told what to do, as in `aws s3 rm` and `rails db:drop`.
import type { Word } from "../../effect.ts";
import { list } from "../options.ts";

const MOST_WORDS = 6;
const NAME = /^[A-Za-z][\w-]*(:[\w-]+)*$/;
/** In nearly every program that has them, a name or free text follows. Any other option may take no value. */
const NAMING =
  /^(-[kng]|--(context|namespace|project|profile|query|name|grep|filter|label|tag|title|message|group|branch|user|resource-group))$/;
/** What follows one of these is a name, whatever it looks like. */
const FINAL = new Set(
  list("get list ls show view describe create add new set install edit help explain find grep print cat open generate"),
);
/** The same, but for the tools that also have a group of commands by that name. */
const MOSTLY_FINAL = new Set(list("run exec test search logs log build start init status info"));
const GROUPED = new Set(list("aws az gcloud gh glab"));

export function verbsOf(name: string, args: readonly Word[]): string[] {
  const verbs: string[] = [];
  let count = 0;
  for (const [at, word] of args.entries()) {
    if (word === "--") break;
    const before = args[at - 1];
    if (typeof word !== "string" || !NAME.test(word) || (typeof before === "string" && NAMING.test(before))) continue;
    verbs.push(...word.split(":"));
    if (++count === MOST_WORDS || FINAL.has(word) || (MOSTLY_FINAL.has(word) && !GROUPED.has(name))) break;
  }
  return verbs;
}
