import { lineSplitter } from "#runner/lines.ts";

/** Resolves when the stream ends. A last line needs no line break. */
export async function eachLine(stream: AsyncIterable<Uint8Array>, hear: (line: string) => void): Promise<void> {
  const split = lineSplitter();
  for await (const bytes of stream) {
    for (const { text } of split(bytes)) hear(text);
  }
  for (const { text } of split(Buffer.from("\n"))) if (text) hear(text);
}
