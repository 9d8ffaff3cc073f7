import { expect, test } from "bun:test";
import fc from "fast-check";
import iconv from "iconv-lite";
import { readText } from "#system/process/output-text.ts";
import { product } from "#test/support/product.ts";

async function textOf(bytes, size) {
  async function* pieces() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  let text = "";
  await readText(pieces(), (piece) => {
    text += piece;
  });
  return text;
}

test("UTF-8 comes out whole, wherever the pieces end", async () => {
  const texts = fc.array(fc.constantFrom("a", " ", "\n", "é", "中", "😀")).map((all) => all.join(""));
  const property = fc.asyncProperty(texts, fc.integer({ min: 1, max: 9 }), async (text, size) => {
    expect(await textOf(Buffer.from(text), size)).toBe(text);
  });
  await fc.assert(property, { seed: 1 });
  const long = "中😀".repeat(50_000);
  expect(await textOf(Buffer.from(long), 4099)).toBe(long);
});

test("UTF-8 that ends inside a character loses only that one", async () => {
  expect(await textOf(Buffer.from("编译成功").subarray(0, 10), 100)).toBe("编译成\ufffd");
});

test("UTF-8 lines that were cut at either end lose only the broken characters", async () => {
  const line = Buffer.from("编译成功\n");
  const bytes = Buffer.concat([line.subarray(2), line.subarray(0, 10), Buffer.from("\n"), line]);
  expect(await textOf(bytes, 100)).toBe("\ufffd译成功\n编译成\ufffd\n编译成功\n");
});

test("GBK is not cut inside a character", async () => {
  const text = "错误：找不到文件\n系统找不到指定的路径。";
  expect(await textOf(iconv.encode(text, "gbk"), 3)).toBe(text);
});

test("a command's output in GBK reads as Chinese", async () => {
  const p = product({ log: iconv.encode("make: 编译成功\n", "gbk") });
  expect(await p.value('return (await tools.run_shell({ command: "cat log" })).stdout')).toBe("make: 编译成功\n");
});

test("progress stops at its limit for each command and says so, while the result keeps the end", async () => {
  const loud = 'await tools.run_shell({ command: "yes | head -c 3000000; echo end" })';
  const { events } = await product().run(`${loud}; return (${loud}).stdout.slice(-4)`, ["-y"]);
  const live = events.flatMap((event) => (event.type === "progress" ? event.text : [])).join("");
  const once = `${"y\n".repeat(500_000)}\n[Live output stops here, at 1000000 characters. The command goes on.]\n`;
  expect([live === once + once, events.find(({ type }) => type === "result").value]).toEqual([true, "end\n"]);
});
