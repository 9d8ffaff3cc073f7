/**
 * Makes one change file by file, each in a private copy, and merges those that pass the check.
 * @input change What to do to each file
 * @input files A glob, such as src/*.js
 * @input check The command that must exit 0. {} stands for the file
 */
const quoted = (path: string) => `'${path.replaceAll("'", "'\\''")}'`;

async function migrate(path: string): Promise<void> {
  const attempt = await tools.task({
    description: `Migrate ${path}`,
    prompt: `${inputs.change}\n\nDo this for ${path} alone. Other files are being migrated at the same time.`,
    isolate: true,
    check: inputs.check.replaceAll("{}", () => quoted(path)),
  });
  if (!attempt.proven) throw new Error("the check fails");
  if (attempt.changed.length > 0) await tools.merge_task({ id: attempt.id });
}

export default async function () {
  const paths = await tools.glob({ pattern: inputs.files });
  if (paths.length === 0) throw new Error(`No file matches ${inputs.files}.`);
  const outcomes = await Promise.allSettled(paths.map(migrate));
  const left = outcomes.flatMap((outcome, i) =>
    outcome.status === "rejected" ? [`${paths[i]}: ${outcome.reason.message}`] : [],
  );
  const summary = `Migrated ${paths.length - left.length} of ${paths.length} files.`;
  if (left.length > 0) throw new Error(`${summary} These are as they were:\n${left.join("\n")}`);
  return summary;
}
