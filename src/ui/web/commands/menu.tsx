// The slash commands that start with what has been typed, listed above the message.
import { useSignal } from "@preact/signals";
import { h } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { type CommandListing, needsArgument, synopsis } from "#conversation/commands/result.ts";

interface Options {
  text: string;
  /** Called each time that a command is begun. */
  list(): Promise<readonly CommandListing[]>;
  complete(text: string): void;
  run(line: string): void;
}

const ID = "command-menu";

export function useCommandMenu({ text, list, complete, run }: Options) {
  const commands = useSignal<readonly CommandListing[]>([]);
  /** A selection applies only to the text that it was made on, so Enter after more typing sends what was typed. */
  const selection = useSignal<{ text: string; at: number | "closed" } | undefined>(undefined);
  const element = useRef<HTMLDivElement>(null);
  const typed = /^\/([\w:.-]*)$/.exec(text)?.[1]?.toLowerCase();
  const at = selection.value?.text === text ? selection.value.at : -1;
  const offers = typed === undefined || at === "closed" ? [] : commands.value.filter((c) => c.name.startsWith(typed));

  useEffect(() => {
    // If the list fails, sending the line fails too, and says why.
    if (typed !== undefined)
      void list().then(
        (listed) => (commands.value = listed),
        () => {},
      );
    else selection.value = undefined;
  }, [typed === undefined]);
  useEffect(() => void element.current?.querySelector(".selected")?.scrollIntoView({ block: "nearest" }), [at]);

  const pick = (command: CommandListing) =>
    needsArgument(command) ? complete(`/${command.name} `) : run(`/${command.name}`);

  /** True when the menu has used the key. */
  function takeKey({ key, shiftKey }: KeyboardEvent): boolean {
    const [first] = offers;
    if (!first || at === "closed" || shiftKey) return false;
    const selected = offers[at];
    if (key === "ArrowDown") selection.value = { text, at: (at + 1) % offers.length };
    else if (key === "ArrowUp") selection.value = { text, at: (at < 1 ? offers.length : at) - 1 };
    else if (key === "Escape") selection.value = { text, at: "closed" };
    else if (key === "Tab") complete(`/${(selected ?? first).name} `);
    else if (key === "Enter" && selected) pick(selected);
    else return false;
    return true;
  }

  const option = (command: CommandListing, index: number) =>
    h(
      "div",
      {
        id: `${ID}-${index}`,
        role: "option",
        class: index === at ? "offer selected" : "offer",
        "aria-selected": index === at,
        // The message keeps the focus.
        onMouseDown: (event: Event) => event.preventDefault(),
        onClick: () => pick(command),
      },
      <code>{synopsis(command)}</code>,
      <span class="muted">{command.help}</span>,
    );
  const isOpen = offers.length > 0;
  return {
    takeKey,
    /** For the message's field. */
    attributes: isOpen && { "aria-controls": ID, "aria-activedescendant": at === -1 ? undefined : `${ID}-${at}` },
    view: isOpen && (
      <div ref={element} id={ID} class="command-menu" role="listbox" aria-label="Commands">
        {offers.map(option)}
      </div>
    ),
  };
}
