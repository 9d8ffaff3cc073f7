// What the editor's menus set: the preset as the mode, the approval mode, the effort and the model.
import type { SessionConfigOption, SessionMode, SessionModeState } from "@agentclientprotocol/sdk";
import type { Conversation } from "#conversation/conversation.ts";
import type { PresetListing } from "#conversation/platform.ts";
import { messageOf } from "#guards/errors.ts";
import { APPROVAL_MODES, type ApprovalMode } from "#guards/mode.ts";
import { BUILTIN_PRESETS } from "#guards/policy/presets.ts";
import { lockedBy } from "#guards/policy/settings.ts";
import { EFFORTS } from "#model/providers/provider.ts";
import { failure } from "./outbox.ts";

const APPROVALS: Record<ApprovalMode, string> = {
  ask: "Ask before every change",
  auto: "Ask only where a rule or the sandbox calls for it",
  yolo: "Ask nothing; refusals still hold",
};

const OTHER_MODELS = "/model NAME takes one that is not listed.";
const LISTING_MS = 10_000;

export class Choices {
  readonly #modes: SessionMode[];
  /** The models that CST_MODELS names, that this session has used, or that the provider lists. */
  readonly #models: Set<string>;

  constructor(
    private readonly conversation: Required<Conversation>,
    presets: readonly PresetListing[],
  ) {
    this.#models = new Set(conversation.config.setup.env.CST_MODELS?.match(/[^\s,]+/g));
    const modes = presets.map(modeOf);
    const id = this.#mode;
    // Several presets, named together at the start, are one more mode.
    this.#modes = modes.some((mode) => mode.id === id) ? modes : [{ id, name: id.replaceAll(",", " + ") }, ...modes];
  }

  get modes(): SessionModeState {
    return { currentModeId: this.#mode, availableModes: this.#modes };
  }

  get configOptions(): SessionConfigOption[] {
    const { status, config } = this.conversation;
    const presets = this.#modes.map(({ id, ...mode }) => ({ value: id, ...mode }));
    const approvals = APPROVAL_MODES.filter(
      (mode) => mode !== "yolo" || !lockedBy(config.setup.scopes, "approval"),
    ).map((mode) => ({ value: mode, name: mode, description: APPROVALS[mode] }));
    const efforts = EFFORTS.map((effort) => ({ value: effort, name: effort }));
    const models = [...this.#models.add(status.model)].map((model) => ({ value: model, name: model }));
    const type = "select";
    return [
      { type, id: "mode", name: "Preset", category: "mode", currentValue: this.#mode, options: presets },
      { type, id: "approval", name: "Approval", currentValue: status.approval, options: approvals },
      { type, id: "effort", name: "Effort", category: "thought_level", currentValue: status.effort, options: efforts },
      {
        type,
        id: "model",
        name: "Model",
        description: OTHER_MODELS,
        category: "model",
        currentValue: status.model,
        options: models,
      },
    ];
  }

  /** Asks the provider for its models. False when it adds none, as when it has no such list. */
  async findModels(): Promise<boolean> {
    const listed = await this.conversation.model.list(AbortSignal.timeout(LISTING_MS)).catch(() => []);
    const before = this.#models.size;
    for (const model of listed) this.#models.add(model);
    return this.#models.size > before;
  }

  async set(id: string, value: unknown): Promise<void> {
    const conversation = this.conversation;
    const modes = this.#modes.map((mode) => mode.id);
    try {
      if (id === "mode") await conversation.config.switchPresets(oneOf("mode", value, modes).split(","));
      else if (id === "approval") conversation.guards.setApproval(oneOf("approval mode", value, APPROVAL_MODES));
      else if (id === "effort") conversation.model.setEffort(oneOf("effort", value, EFFORTS));
      else if (id !== "model") throw new Error(`There is no option ${id}. Use mode, approval, effort or model.`);
      else if (typeof value === "string" && this.#models.has(value)) conversation.model.set(value);
      else throw new Error(`There is no model "${value}" in the list. ${OTHER_MODELS}`);
    } catch (error) {
      throw failure("invalid", messageOf(error));
    }
  }

  get #mode(): string {
    return this.conversation.status.presets.map((name) => name.trim().toLowerCase()).join(",");
  }
}

/** A fault in a preset that is not in use stops no session. */
export function presetsOf(conversation: Required<Conversation>): Promise<PresetListing[]> {
  return conversation.config.listPresets().catch((error) => {
    conversation.config.setup.extensions.place.warn(`Only the built-in presets are offered. ${messageOf(error)}`);
    return [...BUILTIN_PRESETS].map(([name, { title }]) => ({ name, title, trusted: true }));
  });
}

function modeOf({ name, title, trusted }: PresetListing): SessionMode {
  const description = [title?.en, !trusted && "Not trusted, so it only tightens"].filter(Boolean).join(". ");
  return { id: name, name, description: description || undefined };
}

function oneOf<Word extends string>(what: string, given: unknown, words: readonly Word[]): Word {
  const word = words.find((word) => word === given);
  if (word === undefined) throw new Error(`There is no ${what} "${given}". Use one of ${words.join(", ")}.`);
  return word;
}
