import { expect, test } from "bun:test";
import fc from "fast-check";
import { htmlToMarkdown } from "#system/network/markdown.ts";

const convert = (html, limit = 1e7) =>
  htmlToMarkdown(html, new URL("https://one.test/a/b"), limit, new AbortController().signal);
const markdown = async (html) => (await convert(html)).text;

test("scripts, styles, navigation and hidden parts are left out", async () => {
  const unseen = `<script>a<b</script><style>p{}</style><nav>x</nav><p hidden>x<b>x</b></p><p style="display: none">x</p>`;
  expect(await markdown(`${unseen}<h1>Title</h1><p>Fish &amp; chips`)).toBe("# Title\n\nFish & chips");
});

test("links are absolute, and those that lead nowhere are plain text", async () => {
  expect(await markdown('<a href="../c">c</a> <a href="javascript:go()">go</a><img src="data:,x">')).toBe(
    "[c](https://one.test/c) go",
  );
  expect(await markdown('<base href="/docs/"><a href="c">c</a>')).toBe("[c](https://one.test/docs/c)");
});

test("code blocks and tables keep their shape", async () => {
  const code = '<pre><code class="language-js">a_b &lt; 1\r\n  <span>c</span></code></pre>';
  expect(await markdown(code)).toBe("```js\na_b < 1\n  c\n```");
  expect(await markdown("<table><tr><th>a<th>b<tr><td>1|2<td>3</table>")).toBe(
    "| a | b |\n| --- | --- |\n| 1\\|2 | 3 |",
  );
});

test("a row outside a table keeps its text", async () => {
  expect(await markdown("<tr><td>a</td></tr>")).toContain("a");
  expect(await markdown("<th><table><th>kept")).toContain("kept");
});

test("deep nesting loses no text and shows no script", async () => {
  expect(await markdown(`${"<div>".repeat(50_000)}deep<script>no</script>`)).toBe("deep");
  expect(await markdown(`${"<blockquote>".repeat(300)}deep`)).toBe(`${"> ".repeat(8)}deep`);
});

test("a long page is converted whole, unless it passes the limit", async () => {
  const html = "<p>😀 &amp; <b>b</b></p>".repeat(10_000);
  expect(await markdown(html)).toBe("😀 & **b**\n\n".repeat(10_000).trim());
  expect((await convert(html, 100)).cut).toContain("limit of 100 characters");
});

test("a script stays out whatever tags come before it", async () => {
  const names = fc.constantFrom("p", "div", "table", "tr", "td", "ul", "li", "pre", "a", "b", "blockquote", "svg");
  const tags = fc.array(names.chain((name) => fc.constantFrom(`<${name}>`, `</${name}>`, "text")));
  const property = fc.asyncProperty(tags, async (soup) => {
    expect(await markdown(`${soup.join("")}<script>unseen</script>`)).not.toContain("unseen");
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
