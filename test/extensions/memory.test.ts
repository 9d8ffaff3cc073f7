import { describe, expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { localMemory } from "#extensions/memory/local-memory.ts";
import { tryLock } from "#system/process/lock.ts";
import { talking } from "../conversation/talking.ts";
import { product } from "../support/product.ts";
import { scratch } from "../support/scratch.ts";
import { expectExtends, noticesOf } from "../support/sessions.ts";

const { signal } = new AbortController();
const memoryOf = (p, workspace = p.root) => localMemory({ folders: { workspace, data: p.data } });
const fileOf = (p) => join(p.data, "memory", readdirSync(join(p.data, "memory"))[0], "memory.json");

describe("the store", () => {
  test("each workspace has its own, in a private file with a version", async () => {
    const p = scratch();
    await memoryOf(p).set("a", "1", signal);
    expect(await memoryOf(p).get(signal)).toEqual({ a: "1" });
    expect(await memoryOf(p, p.outside).get(signal)).toEqual({});
    expect(JSON.parse(p.read(fileOf(p))).version).toBe(1);
    expect(statSync(fileOf(p)).mode & 0o777).toBe(0o600);
  });

  test("a full memory refuses more and loses nothing, and can still shrink", async () => {
    const memory = memoryOf(scratch());
    for (const key of "abcd") await memory.set(key, "x".repeat(4000), signal);
    await expect(memory.set("e", "x".repeat(4000), signal)).rejects.toThrow("over its 16 KB");
    await memory.set("a", "short", signal);
    expect(Object.keys(await memory.get(signal))).toEqual([..."abcd"]);
  });

  test.each(['{"version":1,"entries":{"a"', "[]", '{"entries":{"a":1}}', '{"version":2}'])(
    "the file %p is never overwritten",
    async (text) => {
      const p = scratch();
      const memory = memoryOf(p);
      await memory.set("a", "1", signal);
      p.write({ [fileOf(p)]: text });
      await expect(memory.set("b", "2", signal)).rejects.toThrow(fileOf(p));
      await expect(memory.delete("a", signal)).rejects.toThrow(fileOf(p));
      expect(p.read(fileOf(p))).toBe(text);
    },
  );

  test("a dead process's claim holds nothing, and the wait for a living one can be cancelled", async () => {
    const p = scratch();
    const memory = memoryOf(p);
    await memory.set("a", "1", signal);
    const locks = join(dirname(fileOf(p)), "locks");
    p.write({ [join(locks, `${Bun.spawnSync(["true"]).pid}.1.x`)]: "" });
    await memory.set("a", "2", signal);
    tryLock(locks);
    await expect(memory.set("a", "3", AbortSignal.timeout(50))).rejects.toThrow();
    expect(await memory.get(signal)).toEqual({ a: "2" });
  });
});

describe("the tools", () => {
  test("any string is a key, and nothing asks for approval", async () => {
    const code = `for (const key of ["__proto__", "constructor", "gone"]) await tools.memory_set({ key, value: "v" });
      await tools.memory_delete({ key: "gone" });
      await tools.memory_delete({ key: "never set" });
      const found = [await tools.memory_get(), await tools.memory_get({ key: "__proto__" }), await tools.memory_get({ key: "toString" })];
      return found.map((entries) => Object.keys(entries));`;
    expect(await product().value(code, ["--approval", "ask"])).toEqual([
      ["__proto__", "constructor"],
      ["__proto__"],
      [],
    ]);
  });

  test("an empty or long key, or a long value, is invalid", async () => {
    const code = `const wrong = [["", "v"], ["k".repeat(129), "v"], ["k", "v".repeat(4001)]];
      return await Promise.all(wrong.map(([key, value]) => tools.memory_set({ key, value }).catch((e: any) => e.code)));`;
    expect(await product().value(code)).toEqual(["invalid", "invalid", "invalid"]);
  });

  test("processes that write at once lose nothing", async () => {
    const p = product();
    const writer = (name) =>
      p.value(`for (let i = 0; i < 25; i++) await tools.memory_set({ key: "${name}" + i, value: "v" })`);
    await Promise.all(["a", "b", "c"].map(writer));
    expect(Object.keys(await memoryOf(p).get(signal))).toHaveLength(75);
  });

  test("a rule can refuse them", async () => {
    const p = product();
    p.policy([{ id: "no-memory", decision: "deny", tools: ["memory_set", "memory_delete"] }]);
    const { result } = await p.run(`await tools.memory_set({ key: "a", value: "1" })`);
    expect(result.error.kind).toBe("denied");
  });
});

describe("in a conversation", () => {
  const snapshots = ({ messages }) => JSON.stringify(messages).match(/Memory saved for this workspace/g)?.length ?? 0;

  test("it is appended only when it has changed, and every request extends the last", async () => {
    const { p, say, requests, told } = await talking();
    await say("one");
    await memoryOf(p).set("style", "herons", signal);
    await say("two");
    await say("three");
    expect(told()).toContain("herons");
    await memoryOf(p).delete("style", signal);
    await say("four");
    expect(requests.map(snapshots)).toEqual([0, 1, 1, 2]);
    for (const [i, request] of requests.slice(1).entries()) expectExtends(request, requests[i]);
  });

  test("it is told again after a compaction", async () => {
    const { p, talk, say, told } = await talking([{ text: "long ".repeat(2000) }]);
    await memoryOf(p).set("style", "herons", signal);
    await say("one");
    await say("two");
    expect(await talk.history.compact()).toBeDefined();
    await say("three");
    expect(told().match(/herons/g)).toHaveLength(1);
  });

  test("a damaged file is reported, and the turn goes on", async () => {
    const p = product();
    await memoryOf(p).set("a", "1", signal);
    p.write({ [fileOf(p)]: "{" });
    const ran = await p.agent([]);
    expect(ran.code).toBe(0);
    expect(noticesOf(ran) + ran.stderr).toContain("is damaged");
  });
});
