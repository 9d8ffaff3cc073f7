// The text of a PDF, by PDF.js.

import { messageOf } from "#guards/errors.ts";
import { MAX_BYTES } from "./limits.ts";

export async function pdfText(name: string, bytes: Uint8Array, signal: AbortSignal): Promise<string> {
  const { getDocument } = await import("unpdf/pdfjs");
  // The library takes over the bytes that it is given, and prints its warnings unless it is told not to.
  const loading = getDocument({ data: new Uint8Array(bytes), verbosity: 0, useSystemFonts: true });
  try {
    const document = await loading.promise;
    let text = "";
    for (let number = 1; number <= document.numPages; number++) {
      // The library waits on nothing, so without this a cancel would not be heard until its end.
      await new Promise(setImmediate);
      signal.throwIfAborted();
      const page = await document.getPage(number);
      const { items } = await page.getTextContent();
      page.cleanup();
      const words = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
      text += `--- page ${number} of ${document.numPages} ---\n${words.trim() || "(no text: it may be a scan or a picture)"}\n`;
      if (text.length > MAX_BYTES) throw new Error("its text is too long");
    }
    return text;
  } catch (error) {
    signal.throwIfAborted();
    const locked = error instanceof Error && error.name === "PasswordException";
    const cause = locked ? "it needs a password" : messageOf(error).replace(/\.$/, "");
    throw new Error(`${name} cannot be read as a PDF: ${cause}. Use a command on it, or ask for another copy.`);
  } finally {
    await loading.destroy();
  }
}
