import type { DoneEvent } from "../../../agent/events.ts";
import type { Session } from "../../../agent/session.ts";
import type { TurnRequest } from "../../../agent/turn.ts";
import type { ConversationEvent } from "../../../conversation/conversation.ts";
import { userEvent } from "../../../conversation/replay.ts";
import type { Model } from "../../../providers/provider.ts";
import type { Agenda } from "./agenda.ts";
import type { Briefing } from "./briefing.ts";

export interface Steering {
  readonly agenda: Agenda;
  readonly briefing: Briefing;
  readonly planning: boolean;
  emit(event: ConversationEvent): void;
}

/** A turn in which the model hears, before each step, what the user has said and done since the last. */
export function steeredTurn(from: Steering, session: Session, request: TurnRequest, model: Model): Promise<DoneEvent> {
  const { log } = session;
  const beforeStep = (): void => {
    from.briefing.deliver(log, from.planning);
    for (const text of from.agenda.takeSteers()) {
      log.append({ type: "user", from: "host", steering: true, text });
      from.emit(userEvent({ text, steering: true }));
    }
  };
  from.briefing.deliver(log, from.planning);
  return session.turn({ ...request, beforeStep }, model);
}
