import { useSignal } from "@preact/signals";
import { Icon } from "../parts/icon.tsx";
import { tokenIn } from "./token.ts";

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
