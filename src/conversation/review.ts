// A review of changes by a subagent that has seen nothing of the conversation.
import type { ConversationEvent } from "./conversation.ts";
import type { ConversationState } from "./state.ts";

/** Runs as a program of the user's. The report is shown as a reply, and the session's model is told it. */
export function startReview(state: ConversationState, prompt: string): void {
  const task = { agent: "explore", description: "Review", prompt };
  const text = `// Review the changes\nawait tools.task(${JSON.stringify(task, undefined, 2)});\nreturn;`;
  state.queue.add({ kind: "program", draft: { text, name: "/review" }, onBegin: () => passOnReport(state) });
}

function passOnReport(state: ConversationState): void {
  let report = "";
  function listener(event: ConversationEvent): void {
    if (event.type === "subagent_event") {
      const { event: own } = event;
      if (own.type === "request" || own.type === "retry") report = "";
      if (own.type === "text") report += own.text;
    } else if (event.type === "result" && event.ok) {
      state.emit({ type: "text", text: report });
      state.tell(`The user had a fresh subagent review the changes. Its report:\n\n${report}`);
    } else if (event.type === "done") {
      // After the loop over the listeners, which is running now.
      queueMicrotask(() => state.listeners.splice(state.listeners.indexOf(listener), 1));
    }
  }
  state.listeners.push(listener);
}
