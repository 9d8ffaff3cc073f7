// UTF-8 by way of the URI functions, which are native and so far quicker than a loop in QuickJS.

const CHUNK = 8192;
const TAIL = "[\\x80-\\xbf]";
const START_OF_THREE = `(?:\\xe0[\\xa0-\\xbf]|\\xed[\\x80-\\x9f]|[\\xe1-\\xec\\xee\\xef]${TAIL})`;
const START_OF_FOUR = `(?:\\xf0[\\x90-\\xbf]|\\xf4[\\x80-\\x8f]|[\\xf1-\\xf3]${TAIL})`;
const WHOLE = `[\\xc2-\\xdf]${TAIL}|${START_OF_THREE}${TAIL}|${START_OF_FOUR}${TAIL}{2}`;
const PARTIAL = `${START_OF_THREE}|${START_OF_FOUR}${TAIL}?`;
const SEQUENCE = new RegExp(`(${WHOLE})|${PARTIAL}|[\\x80-\\xff]`, "g");
const UNFINISHED = new RegExp(`(?:${PARTIAL}|[\\xc2-\\xf4])$`);
const REPLACEMENT = "\xef\xbf\xbd";

class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Uint8Array {
    const binary = unescape(encodeURIComponent(String(text).toWellFormed()));
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
    return bytes;
  }
}

class TextDecoder {
  readonly encoding = "utf-8";
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #held = "";
  #begun = false;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    if (!/^utf-?8$/i.test(label.trim())) {
      throw new RangeError(`TextDecoder knows only UTF-8 here, not ${label}. tools.read_file decodes files itself.`);
    }
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(input: ArrayBuffer | ArrayBufferView = new ArrayBuffer(0), { stream = false } = {}): string {
    const binary = this.#held + binaryText(input);
    this.#held = stream ? (UNFINISHED.exec(binary.slice(-3))?.[0] ?? "") : "";
    const text = fromUtf8(binary.slice(0, binary.length - this.#held.length), this.fatal);
    const dropsBom = !this.#begun && !this.ignoreBOM && text.startsWith("\ufeff");
    this.#begun = stream && (this.#begun || text !== "");
    return dropsBom ? text.slice(1) : text;
  }
}

/** One character for each byte. */
function binaryText(input: ArrayBuffer | ArrayBufferView): string {
  if (typeof input !== "object") throw new TypeError("decode takes bytes. What tools give is text already.");
  const bytes = ArrayBuffer.isView(input)
    ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
    : new Uint8Array(input);
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK) {
    text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + CHUNK));
  }
  return text;
}

function fromUtf8(binary: string, fatal: boolean): string {
  try {
    return decodeURIComponent(escape(binary));
  } catch {
    if (fatal) throw new TypeError("The bytes are not valid UTF-8.");
    return decodeURIComponent(escape(binary.replace(SEQUENCE, (_, whole?: string) => whole ?? REPLACEMENT)));
  }
}

export default function install(): void {
  Object.assign(globalThis, { TextEncoder, TextDecoder });
}
