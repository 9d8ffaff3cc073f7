import { expect, test } from "bun:test";
import { chooseSandbox, sandboxReport } from "#system/process/os-sandbox/choose.ts";
import { scratch } from "#test/support/scratch.ts";

test("the first kind that works is chosen, and each says its gaps or its cure", () => {
  const report = sandboxReport(process.env);
  expect(chooseSandbox(undefined, process.env)?.kind).toBe(report.find(({ works }) => works)?.kind);
  for (const { works, gaps, problem } of report) expect(works ? gaps[0] : problem?.cure).toBeString();
});

test("a bwrap in a project's own folder is never run", () => {
  const place = scratch();
  place.write({ "bin/bwrap": `#!/bin/sh\n: > ${place.path("ran")}` }, 0o755);
  expect(chooseSandbox("bwrap", { PATH: place.path("bin") })).toBeUndefined();
  expect(place.exists("ran")).toBe(false);
});
