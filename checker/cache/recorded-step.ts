import type { Draft } from "immer";
import type { Channel, Part, Step } from "../system.ts";
import type { Footprint } from "./footprint.ts";
import { type PartDraft, partDraft, UNCHANGED } from "./part-draft.ts";
import type { ReadTracker } from "./read-tracker.ts";
import { describeSlot, type Slots } from "./slots.ts";

/** Runs a move's code and keeps what it did, until the next move begins. */
export class RecordedStep implements Step {
  clauses: string[] = [];
  sent: { readonly slot: number; readonly channel: Channel; readonly message: unknown }[] = [];
  private readonly slots: Slots;
  private readonly before: ReadTracker;
  /** By part: what edits it, once some move has, and what this move has made of it so far. */
  private readonly editors: (PartDraft | undefined)[];
  private readonly drafts: unknown[];
  private edited: PartDraft[] = [];
  /** Those that the move takes from or sends to. */
  private channels: number[] = [];
  private footprint: Footprint | undefined;

  constructor(slots: Slots, before: ReadTracker) {
    this.slots = slots;
    this.before = before;
    this.editors = slots.all.map(() => undefined);
    this.drafts = slots.all.map(() => undefined);
  }

  begin(footprint: Footprint): void {
    this.footprint = footprint;
    this.clauses = [];
    this.sent = [];
    this.channels = footprint.from === undefined ? [] : [footprint.from];
    for (let at = 0; at < this.edited.length; at++) this.drafts[this.edited[at]?.slot ?? 0] = undefined;
    this.edited = [];
  }

  // Arrow functions, so that a reducer can take them apart: `({ send, say }) => …`.
  readonly read = <State>(part: Part<State>): State =>
    (this.drafts[this.slots.of(part)] as State | undefined) ?? this.before.read(part);

  readonly edit = <State>(part: Part<State>): Draft<State> => {
    const slot = this.slots.of(part);
    this.drafts[slot] ??= this.open(part, slot);
    return this.drafts[slot] as Draft<State>;
  };

  readonly send = <Message>(channel: Channel<Message>, message: Message): void => {
    const slot = this.slots.of(channel);
    if (!this.footprint?.sendable.has(slot)) throw this.strayed("sends to", channel);
    if (!this.channels.includes(slot)) this.channels.push(slot);
    this.sent.push({ slot, channel, message: this.slots.values.copy(message) });
  };

  readonly say = (clause: string): void => {
    this.clauses.push(clause);
  };

  /** Pairs of a slot and its change, as `Slots.after` takes them. */
  changes(): number[] {
    const changes: number[] = [];
    for (let at = 0; at < this.edited.length; at++) {
      const editor = this.edited[at];
      const change = editor?.change() ?? UNCHANGED;
      if (editor && change !== UNCHANGED) changes.push(editor.slot, change);
    }
    const { slots, channels } = this;
    for (let at = 0; at < channels.length; at++) {
      const slot = channels[at] ?? 0;
      const sent = slots.values.intern(this.messagesTo(slot));
      changes.push(slot, slots.queueEdit(slot, { takes: slot === this.footprint?.from, sent }));
    }
    return changes;
  }

  private messagesTo(channel: number): unknown[] {
    return this.sent.filter(({ slot }) => slot === channel).map(({ message }) => message);
  }

  private open(part: Part, slot: number): unknown {
    if (!this.footprint?.writable.has(slot)) throw this.strayed("edits", part);
    this.editors[slot] ??= partDraft(this.slots, this.before, slot);
    const editor = this.editors[slot];
    const draft = editor.begin();
    if (typeof draft !== "object" || draft === null) {
      throw new TypeError(`${describeSlot(part)} must be an object or an array to be edited`);
    }
    this.edited.push(editor);
    return draft;
  }

  private strayed(verb: string, holder: Part | Channel): Error {
    return new Error(`${this.footprint?.title} ${verb} ${describeSlot(holder)}, which is outside its footprint`);
  }
}
