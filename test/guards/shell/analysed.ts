import { relative } from "node:path";
import { localMachine } from "#guards/local-machine.ts";
import { analyseLine } from "#guards/shell/analyse.ts";
import { scratch } from "#test/support/scratch.ts";

export const lines = (text) => text.trim().split(/\n\s*/);

/** Analysis in a small workspace. Nothing is run. */
export function analysed(files = {}) {
  const place = scratch({
    "a.txt": "",
    "src/b.ts": "",
    "src/c.ts": "",
    ".git/HEAD": "ref: refs/heads/main\n",
    ...files,
  });
  const location = { machine: localMachine({ home: place.home, temp: place.tmp }), cwd: place.root, branches: true };
  const effects = (line, kind) => analyseLine(line, location).filter((effect) => effect.kind === kind);
  const commands = (line) => effects(line, "command");
  const paths = (line) => {
    const shown = effects(line, "path").map(
      ({ access, real, deep }) => `${access}${deep ? `:${deep}` : ""} ${relative(place.root, real) || "."}`,
    );
    return [...new Set(shown)].join(", ");
  };
  return {
    ...place,
    location,
    effects,
    commands,
    paths,
    readOnly: (line) => commands(line).every(({ changes }) => !changes),
  };
}
