// Writes the `generated` folders: work that is done once here, so that no start-up has to do it.
// In this order, and each loaded only when its turn comes: a later step's sources may import an earlier one's output.
for (const step of [
  "ripgrep",
  "ast-grep",
  "models",
  "presets",
  "tools",
  "fixtures",
  "scripts",
  "guest",
  "sdk",
  "page",
  "app",
])
  await import(`./generate/${step}.ts`);

export {};
