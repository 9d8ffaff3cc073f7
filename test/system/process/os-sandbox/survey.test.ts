import { expect, test } from "bun:test";
import fs from "node:fs";
import fc from "fast-check";
import { folderEvents } from "#system/process/os-sandbox/folder-events.ts";
import { Survey } from "#system/process/os-sandbox/survey.ts";
import { scratch } from "#test/support/scratch.ts";

const may = (access, path) => !/\/\.env$|\/a\/b\/c$/.test(path) && (access === "read" || !/\/locked(\/|$)/.test(path));
const surveyOf = (path, events, rules = { may, outside: [] }) =>
  new Survey({ path, folder: true, level: "open" }, rules, events);
const listed = (survey) =>
  survey
    .masks()
    .map(({ path, folder, level }) => `${path} ${folder} ${level}`)
    .sort();

const name = fc.array(fc.constantFrom("a", "b", "c", ".env", "locked"), { minLength: 1, maxLength: 3 });
const ACTIONS = {
  write: (path) => fs.writeFileSync(path, ""),
  mkdir: (path) => fs.mkdirSync(path, { recursive: true }),
  remove: (path) => fs.rmSync(path, { recursive: true }),
  move: fs.renameSync,
  link: fs.symlinkSync,
};
const step = fc.tuple(fc.constantFrom("mkdir", "move", ...Object.keys(ACTIONS)), name, name, fc.boolean());

test("a survey that is kept up to date finds what a new one does, with events or without", () => {
  const place = scratch();
  const check = (steps) => {
    const root = fs.mkdtempSync(`${place.root}/t`);
    const byName = { may, outside: [], isSignificant: (name) => [".env", "c", "locked"].includes(name) };
    const kept = [surveyOf(root, folderEvents()), surveyOf(root, undefined), surveyOf(root, undefined, byName)];
    for (const [action, first, second, look] of [...steps, ["write", ["c"], [], true]]) {
      try {
        ACTIONS[action](`${root}/${first.join("/")}`, `${root}/${second.join("/")}`);
      } catch {
        // Many random steps are impossible.
      }
      if (look) for (const survey of kept) expect(listed(survey)).toEqual(listed(surveyOf(root, undefined)));
    }
  };
  fc.assert(fc.property(fc.array(step, { minLength: 20, maxLength: 60 }), check), { seed: 1, numRuns: 60 });
});

test.skipIf(process.platform !== "linux")(
  "only the names that changed are judged again, unless events were lost",
  () => {
    const place = scratch({ "a/1": "", "a/2": "", "b/3": "" });
    const judged = new Set();
    const rules = { may: (access, path) => judged.add(path) && may(access, path), outside: [] };
    const survey = surveyOf(place.root, folderEvents(), rules);
    survey.masks();
    judged.clear();
    place.write({ "a/.env": "" });
    expect([listed(survey), [...judged]]).toEqual([[`${place.path("a/.env")} false hidden`], [place.path("a/.env")]]);

    for (let round = 0; round < 5000; round++) {
      fs.renameSync(place.path("a/1"), place.path("b/1"));
      fs.renameSync(place.path("b/1"), place.path("a/1"));
    }
    place.write({ "b/.env": "" });
    expect(listed(survey)).toHaveLength(2);
  },
);
