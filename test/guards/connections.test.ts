import { expect, test } from "bun:test";
import fc from "fast-check";
import { judgeConnection } from "#guards/connections.ts";
import { command, guarded } from "#test/support/chain.ts";

const allow = (hosts, more = {}) => ({ id: "allowed", decision: "allow", hosts, ...more });
const deny = (hosts, more = {}) => ({ id: "denied", decision: "deny", hosts, ...more });

function judging(rules) {
  const { chain } = guarded({ policy: { rules } });
  return (host, port, { address = undefined, granted = false } = {}) => {
    const call = { tool: "run_shell", granted, context: { mode: "auto", state: {} } };
    const { decision, rule } = judgeConnection(chain, call, { host, port, address });
    return `${decision} ${rule}`;
  };
}

test("a pattern with a port is about that port, under any name for this machine", () => {
  const judge = judging([allow(["localhost:5432", "registry.example", "[fd00::5]:80"])]);
  const allowed = [
    ["127.0.0.1", 5432],
    ["::1", 5432],
    ["registry.example", 22],
    ["fd00::5", 80],
  ];
  expect(allowed.map(([host, port]) => judge(host, port))).toEqual(Array(4).fill("allow allowed"));
  expect([judge("127.0.0.1", 5433), judge("127.0.0.2", 5432), judge("fd00::5", 81)]).toEqual([
    "ask mode",
    "ask mode",
    "deny private-network",
  ]);
});

test("the address counts as well as the name", () => {
  const judge = judging([allow(["*.corp.example"]), deny(["10.0.0.9"])]);
  expect(judge("a.corp.example", 443, { address: "10.0.0.8" })).toBe("allow allowed");
  expect(judge("a.corp.example", 443, { address: "10.0.0.9" })).toBe("deny denied");
  expect(judge("other.example", 443, { address: "10.0.0.8" })).toBe("deny private-network");
  expect(judge("other.example", 443, { address: "10.0.0.8", granted: true })).toBe("allow mode");
});

test("a rule for tools alone says nothing of connections", () => {
  expect(judging([allow(["a.example"], { via: "tool" })])("a.example", 443)).toBe("ask mode");
});

test("no grant, allow, port or address lifts a deny", () => {
  const judge = judging([allow(["*"]), deny(["*.prod.example"])]);
  const parts = [fc.stringMatching(/^[a-zA-Z]{1,8}$/), fc.integer({ min: 1, max: 65_535 }), fc.ipV4(), fc.boolean()];
  const holds = (name, port, address, granted) =>
    judge(`${name}.Prod.example.`, port, { address, granted }) === "deny denied";
  fc.assert(fc.property(...parts, holds), { seed: 1, numRuns: 100 });
});

test("a URL's port counts for web tools and command lines", () => {
  const { verdict } = guarded({ policy: { rules: [deny(["a.example:443"])] } });
  const yolo = { mode: "yolo" };
  const fetched = (url) => verdict({ kind: "fetch", url }, yolo);
  expect(["https://a.example", "http://a.example"].map(fetched)).toEqual(["deny denied", "allow mode"]);
  expect(verdict(command("curl https://a.example/x"), yolo)).toBe("deny denied");
  expect(verdict(command("curl https://a.example:8443/x"), yolo)).toBe("allow mode");
});

test("behind the proxy, a line whose hosts are allowed needs no grant, and gets none", () => {
  const { judge } = guarded({ policy: { rules: [allow(["registry.example"])] } });
  const outcome = (line, proxied = true, more = {}) => {
    const { decision, network } = judge({ ...command(line), ...more }, { sandbox: "hides-from-all", proxied });
    return decision === "allow" ? { network } : decision;
  };
  expect(outcome("npm install")).toEqual({ network: false });
  expect(outcome("curl https://registry.example", true, { network: true })).toEqual({ network: false });
  expect(outcome("curl https://other.example")).toBe("ask");
  expect(outcome("sh job.sh", true, { network: true })).toBe("ask");
  expect(outcome("npm install", false)).toBe("ask");
});
