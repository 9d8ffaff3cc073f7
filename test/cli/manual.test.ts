// Ties the manual and `--help` to the product. A failure lists what one side has and the other lacks.
import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { COMMANDS } from "#cli/commands.ts";
import { FLAGS, SESSION_FLAGS } from "#cli/flags.ts";
import { SETTINGS } from "#config/setting-table.ts";
import { settingsPage } from "../../scripts/settings-page.ts";
import { toolsPage } from "../../scripts/tools-page.ts";
import { product } from "../support/product.ts";

const ROOT = join(import.meta.dir, "..", "..");
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const files = (...globs) =>
  globs.flatMap((glob) => [...new Bun.Glob(glob).scanSync(ROOT)]).filter((path) => !path.includes("generated"));
const found = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1] ?? match[0]);
const sorted = (names) => [...new Set(names)].sort();
const without = (names, known) => sorted(names).filter((name) => !known.includes(name));

const PAGES = ["README.md", "CHANGELOG.md", ...files("docs/**/*.md")];
const MANUAL = PAGES.map(read).join("\n");
const SOURCES = files("src/**/*.{ts,tsx}", "guards/**/*.ts");
const FENCED = /^```.*\n([\s\S]*?)^```/gm;
/** Each code span, and each line of a code block. */
const CODE = [
  ...found(MANUAL, FENCED).flatMap((block) => block.split("\n")),
  ...found(MANUAL.replace(FENCED, ""), /`([^`]+)`/g),
];
/** What follows `cst-ptc` in each command line, up to where another program's words begin. */
const CALLS = CODE.flatMap((code) => found(code, /(?:^|\$\(|[|&$] |dist\/)cst-ptc (.*)/g)).map((call) =>
  call.replace(/"[^"]*"|'[^']*'/g, "TEXT").replace(/ (--|[|#>]|&&)( .*|$)|\).*/, ""),
);
const LONG = /(?<![\w-])--([a-z][a-z-]*)/g;
/** Flags of other programs and of the project's scripts, which the manual names on their own. */
const FOREIGN_FLAGS = [
  "all",
  "allow-env",
  "allow-read",
  "allow-sys",
  "delete",
  "force-with-lease",
  "har",
  "hard",
  "name",
  "install-links",
  "source",
];

test("every flag in the manual exists", () => {
  const ours = [...CALLS, ...CODE.filter((code) => code.startsWith("-") || COMMANDS.has(code.split(" ")[0]))].join(
    "\n",
  );
  expect(without(found(CALLS.join("\n"), LONG), Object.keys(FLAGS))).toEqual([]);
  expect(without(found(ours, LONG), [...Object.keys(FLAGS), ...FOREIGN_FLAGS])).toEqual([]);
  const letters = Object.values(FLAGS).map(({ short }) => short);
  expect(without(found(CALLS.join("\n"), /(?<!\S)-([a-zA-Z])\b/g), letters)).toEqual([]);
});

test("the manual's examples give a command only flags that its help lists", () => {
  const unlisted = CALLS.flatMap((call) => {
    const listed = COMMANDS.get(call.split(" ")[0])?.flags ?? SESSION_FLAGS;
    return without(found(call, LONG), [...listed, "help", "version"]).map((flag) => `--${flag} in ${call}`);
  });
  expect(unlisted).toEqual([]);
});

test("every command in the manual exists", () => {
  expect(
    without(
      CALLS.flatMap((call) => found(call, /^[a-z][a-z-]*/g)),
      [...COMMANDS.keys(), "help"],
    ),
  ).toEqual([]);
});

const actionsOf = ({ forms }) => Object.keys(forms).flatMap((form) => /^\[?([a-z|]+)/.exec(form)?.[1].split("|") ?? []);

test("the actions of guard in its help and in the manual are the ones that it takes", () => {
  const taken = sorted(found(read("src/cli/guard/guard.ts"), /case "([a-z-]+)":/g));
  expect(sorted(actionsOf(COMMANDS.get("guard")))).toEqual(taken);
  expect(without(found(CALLS.join("\n"), /^guard ([a-z]+)/gm), taken)).toEqual([]);
});

test("the page of settings is up to date: run bun scripts/settings-page.ts", () => {
  expect(read("docs/using/settings.md")).toBe(settingsPage());
});

test("the table of settings has every variable that is read or in the manual, and only flags that exist", () => {
  const VARIABLE = /\bCST_[A-Z_]*[A-Z]\b/g;
  const setForChildren = [
    "CST_LINE",
    "CST_PARENT",
    "CST_PLUGIN_DIR",
    "CST_SANDBOX_COMMAND",
    "CST_SERVING_MCP",
    "CST_WORKSPACE",
  ];
  const known = [...Object.values(SETTINGS).map(({ variable }) => variable), ...setForChildren];
  expect(without(found(SOURCES.map(read).join("\n"), VARIABLE), known)).toEqual([]);
  const forDevelopers = files("scripts/**/*", "test/{support,bench}/**/*", "examples/**/*").map(read).join("\n");
  expect(without(found(MANUAL, VARIABLE), [...known, ...found(forDevelopers, VARIABLE)])).toEqual([]);
  expect(
    without(
      Object.values(SETTINGS).flatMap(({ flag }) => flag ?? []),
      Object.keys(FLAGS),
    ),
  ).toEqual([]);
});

test("the page of tools is up to date: run bun scripts/tools-page.ts", () => {
  expect(read("docs/programs/tools.md")).toBe(toolsPage());
});

test("every flag belongs to a session or a command", () => {
  const used = [...SESSION_FLAGS, ...[...COMMANDS.values()].flatMap(({ flags }) => flags), "help", "version"];
  expect(without(Object.keys(FLAGS), used)).toEqual([]);
});

const flagsIn = (help) => found(help, /^ {2}(?:-\w,| {3}) --([a-z-]+)/gm);

test("--help has every command, and every flag once", async () => {
  const { stdout } = await product().cli(["--help"]);
  expect(flagsIn(stdout).sort()).toEqual(sorted(Object.keys(FLAGS)));
  expect(sorted(found(stdout, /^ {2}([a-z][a-z-]*)/gm))).toEqual(sorted(COMMANDS.keys()));
});

test.each([...COMMANDS.keys()])("%s --help has that command's forms and flags, and no others", async (name) => {
  const { forms, flags } = COMMANDS.get(name);
  const p = product();
  const [{ code, stdout }, asked] = await Promise.all([p.cli([name, "--help"]), p.cli(["help", name])]);
  expect([code, flagsIn(stdout), asked.stdout]).toEqual([0, [...new Set(flags), "help"], stdout]);
  expect(found(stdout, /^ {2}cst-ptc (.*?) {2}/gm)).toEqual(Object.keys(forms).map((form) => `${name} ${form}`.trim()));
  expect(without(found(Object.keys(forms).join(" "), LONG), flags)).toEqual([]);
});

test("the index links to every page of the manual", () => {
  const linked = found(read("docs/README.md"), /\]\(([^)#]+)/g).map((page) => `docs/${page}`);
  expect(without(files("docs/**/*.md"), [...linked, "docs/README.md"])).toEqual([]);
});

test("every link in the manual leads to a file, and to a heading if it names one", () => {
  const prose = (page) => read(page).replace(FENCED, "");
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = PAGES.flatMap((page) =>
    found(prose(page), /\]\((?!https?:)([^)]+)\)/g)
      .filter((link) => {
        const [name, anchor] = link.split("#");
        const target = name ? join(page, "..", name) : page;
        if (!existsSync(join(ROOT, target))) return true;
        return (
          anchor &&
          !found(prose(target), /^#+ (.*)/gm)
            .map(anchorOf)
            .includes(anchor)
        );
      })
      .map((link) => `${link} in ${page}`),
  );
  expect(broken).toEqual([]);
});

test("the table of folders has each folder of src once", () => {
  const listed = found(read("docs/architecture.md"), /^\|([^|]*)/gm).flatMap((cell) =>
    found(cell, /`src\/([^`]+)\/`/g),
  );
  expect(listed.sort()).toEqual(sorted(files("src/*/**/*").map((path) => path.split("/")[1])));
});
