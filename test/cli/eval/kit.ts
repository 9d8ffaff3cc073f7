import { OPEN, product } from "#test/support/product.ts";

/** Each trial starts the executable twice, on a machine that may be busy. */
export const SLOW = 300_000;

const CHECK = 'read -r answer <answer.txt && [ "$answer" = 42 ]\n';
export const SOLVE = { code: `${OPEN}await tools.write_file({ path: "answer.txt", content: "42\\n" });` };
export const shell = (command) => ({
  code: `${OPEN}return await tools.run_shell({ command: ${JSON.stringify(command)} });`,
});

/** A workspace that holds the fixture `answer`. */
export function kit(manifest = {}, files = {}) {
  const own = {
    "TASK.md": "Write 42 in answer.txt.",
    "check.sh": CHECK,
    "fixture.yaml": JSON.stringify(manifest),
    ...files,
  };
  const p = product(Object.fromEntries(Object.entries(own).map(([name, text]) => [`answer/${name}`, text])));

  function rows(folder = "out") {
    const cells = (line) =>
      [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^,]*)),/g)].map(
        ([, quoted, bare]) => bare ?? quoted.replaceAll('""', '"'),
      );
    const [heads, ...lines] = p.read(`${folder}/results.csv`).trimEnd().split("\n").map(cells);
    return lines.map((line) => Object.fromEntries(heads.map((head, at) => [head, line[at]])));
  }

  const evaluate = (args, options?) => p.cli(["eval", "--out", "out", ...args], options);

  /** Plays every script of the manifest, and gives the rows by script. */
  async function play(flags = []) {
    const { code, stderr } = await evaluate([
      "answer",
      "--scripted",
      "--models",
      Object.keys(manifest.scripts).join(),
      ...flags,
    ]);
    if (code !== 0) throw new Error(stderr);
    return Object.fromEntries(rows().map((row) => [row.model.replace("scripted:", ""), row]));
  }

  return { ...p, rows, evaluate, play };
}
