import { decodePrintableKey, matchesKey } from "@earendil-works/pi-tui";

const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";

export function pastedText(data: string): string | undefined {
  return data.startsWith(PASTE_START) ? data.slice(PASTE_START.length).replace(PASTE_END, "") : undefined;
}

export function asPaste(text: string): string {
  return PASTE_START + text + PASTE_END;
}

export function typedText(data: string): string | undefined {
  return decodePrintableKey(data) ?? (/\p{Cc}/u.test(data) ? undefined : data);
}

/** Whether it is part of writing something: a character, its deletion, or a paste. */
export function isWriting(data: string): boolean {
  return typedText(data) !== undefined || pastedText(data) !== undefined || matchesKey(data, "backspace");
}

export function isDismissal(data: string): boolean {
  return matchesKey(data, "escape") || matchesKey(data, "ctrl+c");
}

/** How many rows a key moves through a list that shows `page` of them. */
export function stepOf(data: string, page: number): number | undefined {
  if (matchesKey(data, "up") || matchesKey(data, "ctrl+p")) return -1;
  if (matchesKey(data, "down") || matchesKey(data, "ctrl+n")) return 1;
  if (matchesKey(data, "pageUp")) return -page;
  if (matchesKey(data, "pageDown")) return page;
  return undefined;
}
