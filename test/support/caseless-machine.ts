// The guards on a disk in memory that names files as Windows or macOS does.
import { posix, win32 } from "node:path";
import { GuardChain } from "#guards/chain.ts";
import { keptToOwnShares } from "#guards/config/environment.ts";
import { presetScopes } from "#guards/policy/scopes.ts";

/** `entries` maps a stored path to its settings: `short` is its 8.3 name, `link` its target. A last separator makes a folder. */
function disk({ parse, sep }, entries, fold) {
  const roots = new Map();
  const node = (name, path) => ({ name, path, kind: "folder", children: [] });
  const steps = (path) => path.slice(parse(path).root.length).split(sep).filter(Boolean);
  for (const [path, { link, short }] of Object.entries(entries)) {
    const { root } = parse(path);
    if (!roots.has(fold(root))) roots.set(fold(root), node(root, root));
    let at = roots.get(fold(root));
    for (const name of steps(path)) {
      if (!at.children.some((each) => each.name === name))
        at.children.push(node(name, at.path.endsWith(sep) ? at.path + name : at.path + sep + name));
      at = at.children.find((each) => each.name === name);
    }
    Object.assign(at, { link, short, kind: link ? "link" : path.endsWith(sep) ? "folder" : "file" });
  }
  const looked = [];
  const find = (path) => {
    looked.push(path);
    const enter = (at, name) =>
      at?.children.find((each) => [each.name, each.short ?? ""].map(fold).includes(fold(name)));
    return steps(path).reduce(enter, roots.get(fold(parse(path).root)));
  };
  return {
    looked,
    caseless: true,
    kind: (path) => find(path)?.kind,
    storedPath: (path) => find(path)?.path,
    readLink: (path) => find(path).link,
    readText: () => undefined,
    list: (path) => find(path)?.children ?? [],
  };
}

function judging(machine, workspace, places, rules) {
  const chain = new GuardChain([{ origin: "user", policy: { rules } }, ...presetScopes(["basic"])], {
    machine,
    workspace,
    places,
  });
  const judge = (effect, mode = "auto") => chain.judge({ tool: "t", args: {}, effects: [effect] }, { mode, state: {} });
  const verdict = (effect, mode?) => {
    const { decision, rule } = judge(effect, mode);
    return `${decision} ${rule}`;
  };
  return {
    judge,
    verdict,
    readFilter: () => chain.readFilter("t", { mode: "auto", state: {} }),
    looked: machine.looked,
  };
}

export function onWindows({ rules = [], shell = undefined } = {}) {
  const entries = {
    "C:\\Work\\App\\.env": { short: "ENV~1" },
    "C:\\Work\\App\\.git\\": { short: "GIT~1" },
    "C:\\Work\\App\\.git\\config": {},
    "C:\\Work\\App\\src\\main.ts": {},
    "C:\\Work\\App\\private notes\\": { short: "PRIVAT~1" },
    "C:\\Work\\App\\private notes\\plan.txt": {},
    "C:\\Work\\App\\junction": { link: "\\\\?\\C:\\Users\\Me\\.aws\\" },
    "C:\\Users\\Me\\.aws\\credentials": {},
    "C:\\Users\\Me\\Temp\\": {},
    "D:\\Other\\.env": {},
  };
  const machine = {
    ...disk(win32, entries, (name) => name.toUpperCase()),
    home: "C:\\Users\\Me",
    temp: "C:\\Users\\Me\\Temp",
    shell,
  };
  const places = { $CONFIG: "C:\\Users\\Me\\config", $DATA: "C:\\Users\\Me\\data" };
  return judging(keptToOwnShares(machine, ["C:\\Work\\App"]), "C:\\Work\\App", places, rules);
}

export function onMac({ rules = [] } = {}) {
  const entries = {
    "/Users/me/app/.env": {},
    "/Users/me/app/cafe\u0301/menu.txt": {},
    "/private/tmp/": {},
    "/private/etc/hosts": {},
    "/private/var/db/x": {},
    "/tmp": { link: "private/tmp" },
    "/etc": { link: "private/etc" },
    "/var": { link: "private/var" },
  };
  const fold = (name) => name.normalize("NFD").toUpperCase();
  const machine = { ...disk(posix, entries, fold), home: "/Users/me", temp: "/private/tmp" };
  return judging(machine, "/Users/me/app", { $CONFIG: "/Users/me/config", $DATA: "/Users/me/data" }, rules);
}
