// Moving between stored sessions.
import type { SessionActions } from "./conversation.ts";
import type { State } from "./state.ts";

export function sessionActions(state: State): SessionActions | undefined {
  const { queue } = state;
  const { sessions } = state.platform;
  const { fork, exportTo } = sessions;
  if (!fork || !exportTo) return undefined;

  /** The present session may not be stored yet. */
  const fullId = async (id: string): Promise<string> =>
    id === state.held.id ? id : ((await sessions.find({ id })) ?? id);
  function storedId(action: string): string {
    if (!state.held.isStored) throw new Error(`There is nothing to ${action} yet. Send a message first.`);
    state.held.stored?.store.flush();
    return state.held.id;
  }
  return {
    async list() {
      state.held.stored?.store.flush();
      return (await sessions.list()).filter(({ messages }) => messages > 0);
    },
    create: () => queue.alone(() => state.moveTo()),
    open: (start) =>
      queue.alone(async () => {
        const id = await fullId(start);
        if (id !== state.held.id) await state.moveTo(id);
      }),
    delete: (start = state.held.id) =>
      queue.alone(async () => {
        const id = await fullId(start);
        const { held } = state;
        if (id === held.id) await state.moveTo();
        if (id !== held.id || held.isStored) await sessions.delete(id);
        return id;
      }),
    fork: (turn) =>
      queue.alone(async () => {
        const id = fork(storedId("fork"), turn);
        await state.moveTo(id);
        return id;
      }),
    exportTo: (file, force) => exportTo(storedId("export"), file, force),
  };
}
