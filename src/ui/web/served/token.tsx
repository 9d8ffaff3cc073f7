// The server's token: reading it, keeping it, and asking for it. It comes after the address's #, which a browser never
// sends, and is kept for this browser tab alone.
import { useSignal } from "@preact/signals";
import { Icon } from "../parts/icon.tsx";
import { slot, textOr } from "../state/storage.ts";

const kept = slot(
  "token",
  ({ token }) => ({ token: textOr(token, "") }),
  () => sessionStorage,
);

/** The token in an address that the server printed. */
function tokenIn(address: string): string | undefined {
  const written = /[#&]token=([^&\s]+)/.exec(address)?.[1];
  try {
    return written && decodeURIComponent(written);
  } catch {
    return written;
  }
}

/** Takes it out of the address bar, where it could be seen or copied along. */
export function takeToken(): string | undefined {
  const given = tokenIn(location.hash);
  if (given) history.replaceState(null, "", location.pathname + location.search);
  return given;
}

export function keptToken(): string | undefined {
  return kept.read()?.token || undefined;
}

export function keepToken(token: string): void {
  kept.write({ token });
}

export function TokenForm({ refused, onToken }: { refused: boolean; onToken(token: string): void }) {
  const text = useSignal("");
  function submit(event: Event): void {
    event.preventDefault();
    const given = text.value.trim();
    if (given) onToken(tokenIn(given) ?? given);
  }
  return (
    <main class="welcome">
      <span class="logo">
        <Icon name="prompt" />
      </span>
      <h2>{refused ? "The server refused this token" : "This page needs a token"}</h2>
      <p class="muted" role={refused ? "alert" : undefined}>
        {refused && "It may have been started again, with a new one. "}
        Open the whole address that <code>cst-ptc serve</code> printed, or paste it here.
      </p>
      <form class="row" onSubmit={submit}>
        <input
          class="field grow"
          type="password"
          autocomplete="off"
          aria-label="Address or token"
          placeholder="Address or token"
          value={text.value}
          onInput={({ currentTarget }) => (text.value = currentTarget.value)}
        />
        <button type="submit" class="button primary">
          Connect
        </button>
      </form>
    </main>
  );
}
