import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { example, POLICY, REPOSITORY } from "../guards/hosts/team.ts";
import { scratch } from "../support/scratch.ts";

/** The executable `bin` of an npm package, which is installed into the user's cache folder on first use. */
export function installed(name, version, bin) {
  const folder = join(homedir(), ".cache", "cst-ptc-tests", `${bin}-${version}`);
  const executable = join(folder, "node_modules", ".bin", bin);
  if (fs.existsSync(executable)) return executable;
  const install = ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", `${name}@${version}`];
  const { exitCode, stderr } = Bun.spawnSync(install);
  if (exitCode !== 0) throw new Error(`${name} could not be installed: ${stderr}`);
  return executable;
}

/** A workspace with the team's policy, and a home that has the built package and the host's documented `file`. */
export function homeWithGuard(heading, file) {
  const rules = `${POLICY}  - { id: no-touch, decision: deny, commands: [touch], reason: Nothing is touched here. }
  - { id: links, decision: ask, commands: [ln] }
  - { id: look-first, decision: deny, commands: [mkdir after], unless: { passed: [ls allowed] } }
`;
  const place = scratch({ ".agent/policy.yaml": rules, ".env": "KEY=hidden", [`../home/${file}`]: example(heading) });
  fs.mkdirSync(join(place.home, "node_modules"));
  place.link(REPOSITORY, "../home/node_modules/cst-ptc");
  return place;
}

export const calling = (name, args) => ({ name, args: JSON.stringify(args) });
