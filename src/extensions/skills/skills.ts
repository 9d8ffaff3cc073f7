import type { Skill, Skills } from "#agent/tools/services.ts";
import type { ExtensionPlace } from "../place.ts";
import { type SkillFolder, skillFolders, skillsIn } from "./discover.ts";
import { readSkill } from "./read-skill.ts";

const HEADING = "Skills. When one fits the task, first read it with tools.skill({ name }) and follow it:";
/** In bytes. Past it, descriptions are cut shorter, and at last left out. */
const PROMPT_ALLOWANCE = 12_000;
const DESCRIPTION_LENGTHS = [Number.POSITIVE_INFINITY, 400, 160, 60, 0];

/** `extraFolders` hold skills as `skills/` does; they are the plugins'. Of two with one name, the earlier stays. */
export function findSkills(place: ExtensionPlace, extraFolders: readonly string[] = []): Skills {
  const parents: SkillFolder[] = [...skillFolders(place), ...extraFolders.map((path) => ({ path }))];
  const byName = new Map<string, Skill>();
  for (const skill of parents.flatMap((parent) => skillsIn(parent, place))) {
    if (!byName.has(skill.name)) byName.set(skill.name, skill);
  }
  const list = [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  return {
    list,
    prompt: promptOf(list.filter(({ manual }) => !manual)),
    read: (name, file, guards) => readSkill(byName.get(name) ?? refuse(name, list), file, guards),
  };
}

function refuse(name: string, list: readonly Skill[]): never {
  const known = list.length > 0 ? `Use one of: ${list.map((skill) => skill.name).join(", ")}.` : "There are none.";
  throw new Error(`There is no skill named ${JSON.stringify(name)}. ${known}`);
}

function promptOf(list: readonly Skill[]): string {
  if (list.length === 0) return "";
  const forms = DESCRIPTION_LENGTHS.map((most) => list.map((skill) => lineOf(skill, most)).join("\n"));
  return `${HEADING}\n${forms.find((form) => Buffer.byteLength(form) <= PROMPT_ALLOWANCE) ?? forms.at(-1)}`;
}

function lineOf({ name, description }: Skill, most: number): string {
  if (most === 0 || !description) return `- ${name}`;
  return `- ${name}: ${description.length > most ? `${description.slice(0, most).toWellFormed()}…` : description}`;
}
