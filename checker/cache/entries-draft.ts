import { answerWith, keysOf, type Project } from "../projection.ts";
import { editable, edited } from "./editable.ts";
import type { RecordProjections } from "./projections.ts";
import type { ReadTracker } from "./read-tracker.ts";
import type { Slots } from "./slots.ts";
import { type Members, viewOf } from "./views.ts";

/** A record as a move edits it. It copies, and so depends on, only the entries that the move uses. */
export class EntriesDraft implements Members {
  readonly view = viewOf(this);
  private readonly slots: Slots;
  private readonly tracker: ReadTracker;
  private readonly record: RecordProjections;
  private used: string[] = [];
  private drafts: unknown[] = [];

  constructor(slots: Slots, tracker: ReadTracker, slot: number) {
    this.slots = slots;
    this.tracker = tracker;
    this.record = slots.projectionsOf(slot);
  }

  begin(): object {
    this.used = [];
    this.drafts = [];
    return this.view;
  }

  get(key: string): unknown {
    const at = this.used.indexOf(key);
    if (at >= 0) return this.drafts[at];
    const { read, results } = this.record.entry(key);
    const draft = editable(this.slots, results, this.tracker.numberIn(read));
    this.set(key, draft);
    return draft;
  }

  set(key: string, value: unknown): void {
    const at = this.used.indexOf(key);
    this.drafts[at >= 0 ? at : this.used.push(key) - 1] = value;
  }

  keys(): readonly string[] {
    return keysOf(this.view);
  }

  readonly project: Project = (question, key) => {
    const { tracker, used, drafts } = this;
    const { facts, answer } = this.record.question(question, key);
    if (used.length === 0) return tracker.resultOf(answer);
    // The move may have edited the entries that it used, so their facts are found again.
    const latest: Record<string, unknown> = {};
    for (let at = 0; at < used.length; at++) latest[used[at] ?? ""] = drafts[at];
    return answerWith(question, key, tracker.resultOf(facts) as Record<string, unknown>, latest);
  };

  /** Adds triples, as `FieldTable.edit` takes them. */
  addChanges(field: number, changes: number[]): void {
    const { values } = this.slots;
    for (let at = 0; at < this.used.length; at++) {
      const key = this.used[at] ?? "";
      const { read, results } = this.record.entry(key);
      const before = results.ids[this.tracker.numberIn(read)];
      const after = values.intern(edited(this.drafts[at]), before);
      if (after !== before) changes.push(field, values.intern(key), after);
    }
  }
}
