import type { AgentEvent, Emit } from "#agent/events.ts";
import { messageOf } from "#guards/errors.ts";
import { CacheStatistics } from "#log/cache-statistics.ts";
import type { Entry } from "#log/entry.ts";
import type { SessionPlace } from "#log/folder.ts";

/** `emit`, with each turn's requests added to the cache statistics as it ends. After one failure, no more is tried. */
export function withCacheStatistics(place: SessionPlace, emit: Emit): Emit {
  let session = "";
  let entries: Entry[] = [];
  let failed = false;

  function save(): void {
    try {
      if (!failed) new CacheStatistics(place).add(session, entries);
    } catch (error) {
      failed = true;
      const text = `No cache statistics are kept for this session (${messageOf(error)}). Make the data folder writable.`;
      emit({ type: "notice", text });
    }
    entries = [];
  }

  return (event) => {
    const entry = asLogged(event);
    if (entry) entries.push(entry);
    else if (event.type === "session") session = event.id;
    else if (event.type === "done") save();
    emit(event);
  };
}

/** A request or its usage, in the form that the session's log gives it. */
function asLogged(event: AgentEvent): Entry | undefined {
  if (event.type === "subagent_event" && event.event.type === "request")
    return { type: "subagent_cost", id: event.id, entry: event.event };
  if (event.type === "usage" && event.subagent !== undefined)
    return { type: "subagent_cost", id: event.subagent, entry: event };
  return event.type === "request" || event.type === "usage" ? event : undefined;
}
