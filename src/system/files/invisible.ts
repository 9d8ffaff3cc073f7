// Names the characters by which two texts differ although they look the same.

const UNSEEN = /(?![\t\n])[\p{Default_Ignorable_Code_Point}\p{Cc}]/gu;
const LOOKALIKES: [RegExp, string][] = [
  [/[\t\p{Zs}\u2028\u2029]/gu, " "],
  [/[\u2018\u2019\u02bc\u2032]/g, "'"],
  [/[\u201c\u201d]/g, '"'],
  [/[\u2010-\u2015\u2212]/g, "-"],
];
/** Cyrillic and Greek letters, and the Latin ones that they look like. */
const [FOREIGN, LATIN] = ["аеорсухіАВЕКМНОРСТХοΑΒΕΗΙΚΜΝΟΡΤΧ", "aeopcyxiABEKMHOPCTXoABEHIKMNOPTX"];
const NAMES: Record<string, string> = {
  "\t": "tab",
  "\r": "carriage return",
  "\u00a0": "no-break space",
  "\u00ad": "soft hyphen",
  "\u200b": "zero-width space",
  "\u200d": "zero-width joiner",
  "\u202f": "narrow no-break space",
  "\u3000": "ideographic space",
  "\ufeff": "byte order mark",
};
const LONGEST_QUOTE = 400;
const MOST_NAMED = 6;

/** For a text that lacks `wanted` but has something that looks the same: where that is, and how it is spelled. */
export function invisibleDifference(text: string, wanted: string): string | undefined {
  const sought = plain(wanted);
  const looks = plain(text);
  const at = sought.trim() && !text.includes(wanted) ? looks.indexOf(sought) : -1;
  if (at === -1) return undefined;
  const first = looks.slice(0, at).split("\n").length;
  const lines = text.split("\n", first + sought.replace(/\n$/, "").split("\n").length - 1).slice(first - 1);
  const found = lines.join("\n");
  const odd = (own: string, other: string): string[] =>
    [...new Set(own)].filter((each) => isDoubtful(each) && own.split(each).length !== other.split(each).length);
  const inFile = odd(found, wanted);
  const inWanted = odd(wanted, found).filter((each) => !inFile.includes(each));
  const sides = [
    inFile.length > 0 && `the file has ${inFile.slice(0, MOST_NAMED).map(described).join(", ")}`,
    inWanted.length > 0 && `your text has ${inWanted.slice(0, MOST_NAMED).map(described).join(", ")}`,
  ].filter(Boolean);
  const shown = found.length > LONGEST_QUOTE ? around(found, inFile[0] ?? "") : found;
  const quoted = JSON.stringify(shown).replace(/[^ -~]/gu, (each) => (isDoubtful(each) ? escaped(each) : each));
  return `Line ${first} only looks the same${sides.length > 0 ? `: ${sides.join(", and ")}` : ""}. As a JavaScript string it is ${quoted}`;
}

/** The text with every character replaced by the plain one that it looks like. Line breaks stay. */
function plain(text: string): string {
  const latin = text.replace(/[\u0391-\u0456]/g, (letter) => LATIN[FOREIGN.indexOf(letter)] ?? letter);
  return LOOKALIKES.reduce(
    (rest, [like, usual]) => rest.replace(like, usual),
    latin.normalize("NFKD").replace(UNSEEN, ""),
  );
}

function isDoubtful(character: string): boolean {
  return plain(character) !== character || /\p{M}/u.test(character);
}

function described(character: string): string {
  const code = `U+${hex(character).toUpperCase()}`;
  const name =
    NAMES[character] ?? (/\p{M}/u.test(character) ? "combining accent" : character.replace(UNSEEN, "unseen"));
  return `${code} (${name})`;
}

function escaped(character: string): string {
  return character.length > 1 ? `\\u{${hex(character)}}` : `\\u${hex(character)}`;
}

function hex(character: string): string {
  return (character.codePointAt(0) ?? 0).toString(16).padStart(4, "0");
}

function around(text: string, character: string): string {
  const from = Math.max(text.indexOf(character) - LONGEST_QUOTE / 2, 0);
  return `${from > 0 ? "…" : ""}${text.slice(from, from + LONGEST_QUOTE).toWellFormed()}…`;
}
