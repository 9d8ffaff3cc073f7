// The skills that the model can read, and starting a turn with one.

import type { Skill } from "#agent/tools/services.ts";
import { nearest } from "#guards/nearest.ts";
import { shortened } from "#text/printable.ts";
import type { Words } from "#text/words.ts";
import { type Command, loadedExtensions, oneOf, type Wording } from "./command.ts";

const WORDS = ["reload", "list"] as const;
const LISTED_CHARACTERS = 60;
/** The guards limit what the model reads. The user may read any skill. */
const UNGUARDED = { mayRead: () => true, didRead() {} };

const NONE: Words = {
  en: "There are no skills. Write one as .agent/skills/NAME/SKILL.md, then /skills reload.",
  zh: "还没有 skill。写一个 .agent/skills/名称/SKILL.md，再用 /skills reload。",
};

export const SKILL_COMMANDS: readonly Command[] = [
  {
    name: "skills",
    usage: "[reload|list|show NAME]",
    help: { en: "Browse the skills, or read them anew", zh: "浏览 skills，或重新加载" },
    needs: "extensions",
    whileBusy: true,
    words: WORDS,
    async run(rest, context) {
      const shown = /^show\s+(.+)/is.exec(rest)?.[1];
      const { skills } = await loadedExtensions(context, !shown && rest !== "" && oneOf(rest, WORDS) === "reload");
      if (skills.list.length === 0) return NONE;
      if (shown) {
        const { name } = skillNamedBy(shown, skills.list, context);
        return { type: "page", title: `/skill ${name}`, parts: [skills.read(name, undefined, UNGUARDED)] };
      }
      if (rest)
        return {
          type: "table",
          rows: skills.list.map(({ name, description }) => [name, shortened(description, LISTED_CHARACTERS)]),
        };
      const choices = skills.list.map(({ name, description }) => ({
        line: `/skills show ${name}`,
        label: name,
        detail: description,
      }));
      return { type: "choices", title: "Skills", choices };
    },
  },
  {
    name: "skill",
    usage: "NAME [TASK]",
    help: { en: "Start a turn with a skill", zh: "带着某个 skill 开始一轮" },
    needs: "extensions",
    whileBusy: true,
    words: ({ extensions }) => extensions.current?.skills.list.map(({ name }) => name) ?? [],
    async run(rest, context) {
      const { config, say } = context;
      const { name } = skillNamedBy(rest, (await loadedExtensions(context)).skills.list, context);
      const off = { en: "The skill tool is off. Use /tools on skill.", zh: "skill 工具已关闭。请用 /tools on skill。" };
      if (config?.listTools().some(({ name, on }) => name === "skill" && !on)) throw new Error(say(off));
      const call = `tools.skill({ name: ${JSON.stringify(name)} })`;
      const request = say({ en: `Read ${call} and follow it.`, zh: `先读取 ${call}，再按它的说明去做。` });
      return { type: "send", draft: { text: `${request}\n${rest.slice(name.length).trim()}`.trim() } };
    },
  },
];

/** A name may hold spaces, so the longest that starts the text is meant. */
function skillNamedBy(text: string, skills: readonly Skill[], { say }: Wording): Skill {
  const starts = ({ name }: Skill): boolean =>
    text.slice(0, name.length).toLowerCase() === name.toLowerCase() && !text.charAt(name.length).trim();
  const [found] = skills.filter(starts).sort((a, b) => b.name.length - a.name.length);
  if (found) return found;
  if (skills.length === 0) throw new Error(say(NONE));
  const typed = shortened(text.replace(/\s.*/s, ""), 64);
  const near = nearest(
    typed,
    skills.map(({ name }) => name),
  );
  const unknown = {
    en: `There is no skill ${typed}. ${near ? `Did you mean ${near}?` : "/skills lists them."}`,
    zh: `没有名为 ${typed} 的 skill。${near ? `是不是 ${near}？` : "用 /skills 查看。"}`,
  };
  throw new Error(say(unknown));
}
