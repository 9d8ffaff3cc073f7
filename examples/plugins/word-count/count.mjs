import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";

const { path } = await json(process.stdin);
try {
  const text = await readFile(path, "utf8");
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const words = text.match(/\S+/g) ?? [];
  console.log(JSON.stringify({ lines: lines.length, words: words.length }));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
