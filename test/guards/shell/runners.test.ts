import { expect, test } from "bun:test";
import { command, guarded } from "#test/support/chain.ts";
import { lines } from "./analysed.ts";

function judging(rule, options = {}) {
  const g = guarded({ policy: { rules: [{ id: "r", ...rule }] } });
  return (decision, text) => lines(text).filter((line) => g.judge(command(line), options).decision !== decision);
}

test("a deny rule sees the command that another program runs", () => {
  const others = judging({ decision: "deny", commands: ["tool --force"] }, { mode: "yolo" });
  const denied = `
    npx tool --force
    npx -y -p pkg tool@2 --force
    npx @scope/tool --force
    npx -c 'tool --force'
    npm exec -- tool --force
    npm --prefix . x -w app tool --force
    npm exec --call='ls; tool --force'
    pnpm dlx tool --force
    pnpm --filter app exec tool --force
    pnpm exec -c 'ls | tool --force'
    pnpm -c exec 'ls | tool --force'
    yarn dlx tool --force
    bunx --bun tool --force
    bun x tool --force
    uv run --with x --no-sync tool --force
    uv tool run tool==1.0 --force
    uvx --from pkg tool --force
    uv run bash -c 'npx tool --force'
    poetry run tool --force
    conda run -n env tool --force
    bundle exec tool --force
    python3 -u -m tool --force
    corepack tool --force
    npx cross-env A=1 tool --force
    fd -e ts -x tool --force
    fd -HX tool --force {.}
    fd --exec=tool --force
    fd -x ls ';' -x tool --force
    parallel -j 4 tool --force ::: a b
    ls | parallel 'ls {}; tool --force {/}'
    parallel ::: ls 'tool --force'`;
  expect(others("deny", denied)).toEqual([]);
  expect(others("allow", "npx tool\n npm install tool --force\n uv run echo tool --force\n fd tool")).toEqual([]);
  expect(others("ask", "npx $X --force\n parallel tool ::: --force\n cat jobs | parallel")).toEqual([]);
});

test("an allow for a launcher covers what it launches, and no passenger", () => {
  const others = judging({ decision: "allow", commands: ["npx tsc", "uv run", "rspec"] });
  expect(others("allow", "npx tsc --noEmit\n timeout 9 npx tsc\n uv run pytest -q\n uv run sh -c make")).toEqual([]);
  expect(others("ask", "tsc\n npx ls\n npx tsc; make\n uv run x $(make)\n bundle exec rspec")).toEqual([]);
});

test("a deny rule for rm -rf holds for its other spellings", () => {
  const others = judging({ decision: "deny", commands: ["rm -rf"] }, { mode: "yolo" });
  expect(others("deny", "rm -Rf x\n rm --recursive --force x\n rm -R --force x")).toEqual([]);
  expect(others("allow", "rm -R x\n rm --force x")).toEqual([]);
});

test("a path rule knows what a launched command does to its paths", () => {
  const others = judging({ decision: "deny", paths: ["keep/**"], access: ["delete"] }, { mode: "yolo" });
  expect(others("deny", "uv run rm keep/a\n uv run --directory keep rm a")).toEqual([]);
});
