const NEWLINE = 10;
const BOM = "\uFEFF";

export interface Line {
  text: string;
  bytes: number;
}

/** Cuts a stream of UTF-8 into lines: give it each chunk, and get the lines that the chunk completes. */
export function lineSplitter(): (chunk: Uint8Array) => Line[] {
  const decoder = new TextDecoder();
  let text = "";
  let bytes = 0;
  return (chunk) => {
    const lines: Line[] = [];
    let from = 0;
    const last = chunk.lastIndexOf(NEWLINE);
    if (last >= 0) {
      // At once, since a batch of calls is thousands of short lines.
      const whole = decoder.decode(chunk.subarray(0, last));
      const oneByteEach = bytes === 0 && whole.length === last;
      for (const piece of whole.split("\n")) {
        const end = oneByteEach ? from + piece.length : chunk.indexOf(NEWLINE, from);
        const line = text + piece;
        lines.push({ text: line.startsWith(BOM) ? line.slice(1) : line, bytes: bytes + end - from });
        text = "";
        bytes = 0;
        from = end + 1;
      }
    }
    if (from < chunk.length) {
      text += decoder.decode(chunk.subarray(from), { stream: true });
      bytes += chunk.length - from;
    }
    return lines;
  };
}
