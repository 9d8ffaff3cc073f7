/**
 * Writes a Markdown list of the comments that carry a marker.
 * @input [marker="TODO"] The word to look for
 * @input [out="TODO.md"] The file to write
 */
export default async function () {
  const found = await tools.grep({ pattern: `\\b${inputs.marker}\\b` });
  const items = found
    .filter(({ path }) => path !== inputs.out && !path.startsWith(".agent/"))
    .map(({ path, line, text }) => `- ${path}:${line}: ${text.trim()}\n`);
  await tools.write_file({ path: inputs.out, content: items.sort().join("") });
  return `${items.length} written to ${inputs.out}`;
}
