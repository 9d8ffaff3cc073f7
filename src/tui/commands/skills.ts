// The skills that the model can read, and starting a turn with one.
import { nearest } from "../../../guards/nearest.ts";
import { shortened } from "../../text/call-summary.ts";
import type { Skill } from "../../tools/skill.ts";
import type { Words } from "../look.ts";
import { oneOf } from "./arguments.ts";
import { columns } from "./columns.ts";
import type { CommandContext, SlashCommand } from "./command.ts";
import { loadedExtensions, reloadExtensions } from "./reload.ts";

const WORDS = ["reload", "list"] as const;
const LISTED_CHARACTERS = 60;
/** The guards stand between the model and the files, and the user may see any of them. */
const UNGUARDED = { mayRead: () => true, didRead() {} };

const NONE: Words = {
  en: "There are no skills. Write one as .agent/skills/NAME/SKILL.md, then /skills reload.",
  zh: "还没有 skill。写一个 .agent/skills/名称/SKILL.md，再用 /skills reload。",
};

export const SKILL_COMMANDS: readonly SlashCommand[] = [
  {
    name: "skills",
    usage: `[${WORDS.join("|")}]`,
    help: { en: "Browse the skills, or read them anew", zh: "浏览 skills，或重新加载" },
    whileBusy: true,
    words: WORDS,
    async run(rest, context) {
      const { dialogs, screen, look } = context;
      if (rest && oneOf(rest, WORDS) === "reload") await reloadExtensions(context);
      const { skills } = await loadedExtensions(context);
      if (skills.list.length === 0) return screen.note(look.say(NONE));
      if (rest) return screen.note(listText(skills.list));
      const choices = skills.list.map(({ name, description }) => ({ value: name, label: name, detail: description }));
      const name = await dialogs.pick("Skills", choices);
      if (name) await dialogs.page(`/skill ${name}`, skills.read(name, undefined, UNGUARDED));
    },
  },
  {
    name: "skill",
    usage: "NAME [TASK]",
    help: { en: "Start a turn with a skill", zh: "带着某个 skill 开始一轮" },
    whileBusy: true,
    words: ({ config }) => config.setup.extensions.skills.list.map(({ name }) => name),
    async run(rest, context) {
      const { conversation, look } = context;
      const { name } = skillNamedBy(rest, (await loadedExtensions(context)).skills.list, context);
      const off = { en: "The skill tool is off. Use /tools on skill.", zh: "skill 工具已关闭。请用 /tools on skill。" };
      if (!conversation.config.setup.tuning.tools.includes("skill")) throw new Error(look.say(off));
      const call = `tools.skill({ name: ${JSON.stringify(name)} })`;
      const request = look.say({ en: `Read ${call} and follow it.`, zh: `先读取 ${call}，再按它的说明去做。` });
      conversation.send({ text: `${request}\n${rest.slice(name.length).trim()}`.trim() });
    },
  },
];

function listText(skills: readonly Skill[]): string {
  return columns(skills.map(({ name, description }) => [name, shortened(description, LISTED_CHARACTERS)]));
}

/** A name may hold spaces, so the longest that starts the text is meant. */
function skillNamedBy(text: string, skills: readonly Skill[], { look }: CommandContext): Skill {
  const starts = ({ name }: Skill): boolean =>
    text.slice(0, name.length).toLowerCase() === name.toLowerCase() && !text.charAt(name.length).trim();
  const [found] = skills.filter(starts).sort((a, b) => b.name.length - a.name.length);
  if (found) return found;
  if (skills.length === 0) throw new Error(look.say(NONE));
  const typed = shortened(text.replace(/\s.*/s, ""), 64);
  const near = nearest(
    typed,
    skills.map(({ name }) => name),
  );
  const unknown = {
    en: `There is no skill ${typed}. ${near ? `Did you mean ${near}?` : "/skills lists them."}`,
    zh: `没有名为 ${typed} 的 skill。${near ? `是不是 ${near}？` : "用 /skills 查看。"}`,
  };
  throw new Error(look.say(unknown));
}
