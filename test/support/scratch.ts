import { onTestFinished } from "bun:test";
import fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

// Not under the temp folder, which commands may write: `outside` must really be outside.
const BASE = join(homedir(), ".cache", "cst-ptc-tests");

/** A workspace and the folders around it, removed when the running test ends. Names are relative to the workspace. */
export function scratch(files = {}) {
  fs.mkdirSync(BASE, { recursive: true });
  const top = fs.realpathSync(fs.mkdtempSync(join(BASE, "t")));
  onTestFinished(() => fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 }));
  const [root, outside, home, config, data, tmp] = ["ws", "outside", "home", "config", "data", "tmp"].map((name) => {
    fs.mkdirSync(join(top, name));
    return join(top, name);
  });
  const path = (name) => resolve(root, name);
  const write = (contents, mode?) => {
    for (const [name, content] of Object.entries(contents)) {
      fs.mkdirSync(dirname(path(name)), { recursive: true });
      fs.writeFileSync(path(name), content, { mode });
    }
  };
  write(files);
  return {
    root,
    outside,
    home,
    config,
    data,
    tmp,
    env: {
      PATH: process.env.PATH,
      LANG: "C.UTF-8",
      HOME: home,
      TMPDIR: tmp,
      CST_CONFIG_DIR: config,
      CST_DATA_DIR: data,
      // Its folder and date would make requests differ from run to run. The tests of that message turn it on.
      CST_NO_ENVIRONMENT: "1",
    },
    path,
    write,
    read: (name) => fs.readFileSync(path(name), "utf8"),
    bytes: (name) => fs.readFileSync(path(name)),
    exists: (name) => fs.existsSync(path(name)),
    link: (target, name) => fs.symlinkSync(target, path(name)),
  };
}
