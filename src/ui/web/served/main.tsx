// The page that `cst-ptc serve` serves.
import { render } from "preact";
import { HttpError, httpBackend } from "#conversation/remote/http-backend.ts";
import { type MountedApp, mountApp } from "../app.tsx";
import { keepToken, keptToken, TokenForm, takeToken } from "./token.tsx";

const root = document.getElementById("app") ?? document.body;
let app: MountedApp | undefined;
let attempts = 0;

function askForToken(refused: boolean): void {
  render(<TokenForm refused={refused} onToken={connect} />, root);
}

async function connect(token: string): Promise<void> {
  const attempt = ++attempts;
  keepToken(token);
  const backend = httpBackend({ token });
  const failure = await backend.listSessions().catch((error: unknown) => error);
  if (attempt !== attempts) return;
  app?.unmount();
  app = undefined;
  // Any other failure may pass, and the app says so while it waits.
  if (failure instanceof HttpError && failure.status === 401) askForToken(true);
  else app = mountApp(root, { backend, scope: "served" });
}

// An address that differs only in its token loads no new page.
addEventListener("hashchange", () => {
  const token = takeToken();
  if (token) void connect(token);
});

const token = takeToken() ?? keptToken();
if (token) void connect(token);
else askForToken(false);
