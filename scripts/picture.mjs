// Writes docs/session.svg, the README's picture: dist/cst-ptc at work in a virtual terminal, with a scripted model.
// Run it with `bun scripts/picture.mjs`, after a build.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { startModel } from "../test/support/model.ts";
import { startScreen } from "../test/support/virtual-terminal.ts";

const PROJECT = {
  "package.json": '{ "type": "module", "scripts": { "test": "node total.test.js" } }\n',
  ".env": "PAYMENT_KEY=example\n",
  "total.js": "export const total = (items) =>\n  items.reduce((sum, item) => sum + item.price, 0);\n",
  "total.test.js": `import { equal } from "node:assert";
import { total } from "./total.js";
equal(total([{ price: 3, count: 2 }]), 6);
console.log("1 test passed");
`,
};

const REPLIES = [
  {
    description: "Read the code and its settings",
    code: 'await tools.read_file({ path: "total.js" });\nawait tools.read_file({ path: ".env" }).catch(() => {});',
  },
  {
    description: "Multiply each price by its count",
    code: `await tools.create_goal({ objective: "The total is right", check: "node total.test.js", todos: ["Fix total.js"] });
await tools.edit_file({ path: "total.js", old_string: "item.price", new_string: "item.price * item.count" });`,
  },
  { text: "The total left out each item's count. It now multiplies by it." },
];

const CELL = { width: 8.4, height: 18 };
const MARGIN = 16;
const BACKGROUND = "#16181d";
const FOREGROUND = "#d7dae0";
const BASIC = ["#16181d", "#f47067", "#6bc46d", "#daaa3f", "#6cb6ff", "#dcbdfb", "#56d4dd", "#d7dae0", "#8b949e"];

/** One of the 256 numbered colours of a terminal. */
function numbered(index) {
  if (index < 16) return BASIC[index > 8 ? index - 8 : index];
  const cube = [36, 6, 1].map((step) => [0, 95, 135, 175, 215, 255][Math.floor((index - 16) / step) % 6]);
  return `rgb(${index < 232 ? cube : Array(3).fill(8 + (index - 232) * 10)})`;
}

function styleOf(cell) {
  const colour = cell.getFgColor();
  const fill = cell.isFgRGB() ? `#${colour.toString(16).padStart(6, "0")}` : cell.isFgPalette() && numbered(colour);
  return [fill && ` fill="${fill}"`, cell.isBold() && ' font-weight="bold"', cell.isDim() && ' opacity=".65"']
    .filter(Boolean)
    .join("");
}

/** Each run of one style is stretched over its cells, so that columns line up in any font. */
function drawRow(line, row) {
  const runs = [];
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column);
    const [letter, style, last] = [cell.getChars() || " ", styleOf(cell), runs.at(-1)];
    const joins = last?.style === style && letter <= "~" && last.text.at(-1) <= "~";
    if (joins || (letter === "─" && last?.text.endsWith("─"))) last.text += letter;
    else runs.push({ column, style, text: letter });
  }
  return runs.flatMap(({ column, style, text }) => {
    const shown = text.trim();
    const x = (MARGIN + (column + text.search(/\S/)) * CELL.width).toFixed(1);
    const place = `x="${x}" y="${MARGIN + (row + 0.75) * CELL.height}" textLength="${(shown.length * CELL.width).toFixed(1)}"`;
    return shown ? `<text ${place}${style}>${Bun.escapeHTML(shown)}</text>` : [];
  });
}

function draw({ cols, rows, buffer }) {
  const lines = Array.from({ length: rows }, (_, row) => buffer.active.getLine(buffer.active.baseY + row));
  const [width, height] = [cols * CELL.width, rows * CELL.height].map((size) => Math.round(size + 2 * MARGIN));
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" xml:space="preserve" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="${FOREGROUND}">
<title>A cst-ptc session with a scripted model</title>
<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/>
${lines.flatMap(drawRow).join("\n")}
</svg>
`;
}

// Not in the temp folder, where the guards allow more.
mkdirSync(join(homedir(), ".cache"), { recursive: true });
const home = mkdtempSync(join(homedir(), ".cache", "cst-ptc-picture-"));
const cwd = join(home, "shop");
for (const [name, text] of Object.entries(PROJECT)) await Bun.write(join(cwd, name), text);
const model = startModel(REPLIES);
const env = { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", COLORTERM: "truecolor" };
const screen = startScreen([...model.flags, "-m", "scripted"], { cwd, env, cols: 110, rows: 36 });
try {
  await screen.shows("Build");
  screen.say("The cart's total is wrong. Fix it.");
  await screen.shows("Proven");
  await screen.shows("Write a message");
  await Bun.write(new URL("../docs/session.svg", import.meta.url), draw(screen.terminal));
  console.log(screen.text());
} finally {
  screen.close();
  await screen.exited;
  model.stop();
  rmSync(home, { recursive: true, force: true });
}
