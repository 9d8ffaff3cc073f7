import highlighter from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import cpp from "highlight.js/lib/languages/cpp";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { codePieces } from "#text/code-pieces.ts";

/** Longer code stays plain, since it is coloured anew for every piece that streams in. */
const LONGEST_CODE = 12_000;

const GRAMMARS = { bash, cpp, css, diff, go, java, json, python, rust, sql, typescript, xml, yaml };
for (const [name, grammar] of Object.entries(GRAMMARS)) highlighter.registerLanguage(name, grammar);
highlighter.registerAliases(["javascript", "js", "jsx", "mjs", "cjs"], { languageName: "typescript" });
highlighter.registerAliases(["shell", "console"], { languageName: "bash" });
highlighter.registerAliases("c", { languageName: "cpp" });

/** `text` must be printable. */
export function paintedCode(text: string, language: string | undefined): ComponentChildren {
  if (!language || text.length > LONGEST_CODE || !highlighter.getLanguage(language)) return text;
  const { value } = highlighter.highlight(text, { language, ignoreIllegals: true });
  return codePieces(value).map(({ text, role }) => (role ? h("span", { class: role }, text) : text));
}

export function Code({ text, language }: { text: string; language?: string }) {
  const pieces = useMemo(() => paintedCode(text, language), [text, language]);
  return (
    <pre class="code">
      <code>{pieces}</code>
    </pre>
  );
}
