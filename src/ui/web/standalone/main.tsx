import "#agent/tools/no-eval.ts";
import { render } from "preact";
import { messageOf } from "#guards/errors.ts";
import { createEngine } from "#platform/browser/create-engine.ts";
import { guardsOf } from "./settings/guards.ts";
import { savedProviders } from "./settings/providers.ts";
import { startShell } from "./shell.tsx";

/** Written in by the build. */
declare const ENGINE_FILES: { worker: string; wasm: string };

const root = document.getElementById("app") ?? document.body;
try {
  const engine = createEngine({
    workerUrl: new URL(ENGINE_FILES.worker, location.href),
    wasmUrl: new URL(ENGINE_FILES.wasm, location.href),
    provider: () => savedProviders()[0],
    guards: guardsOf,
  });
  await startShell(root, engine);
} catch (error) {
  render(
    <p class="notice bad shell-failure" role="alert">
      {messageOf(error)}
    </p>,
    root,
  );
}
