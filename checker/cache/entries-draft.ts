import type { Project } from "../projection.ts";
import { editable, edited } from "./editable.ts";
import { entryAt } from "./projections.ts";
import type { ReadTracker } from "./read-tracker.ts";
import type { Slots } from "./slots.ts";
import { type Members, viewOf } from "./views.ts";

/** A record as a move edits it. It copies, and so depends on, only the entries that the move uses. */
export class EntriesDraft implements Members {
  readonly view = viewOf(this);
  private readonly slots: Slots;
  private readonly tracker: ReadTracker;
  private readonly slot: number;
  private used: string[] = [];
  private drafts: unknown[] = [];

  constructor(slots: Slots, tracker: ReadTracker, slot: number) {
    this.slots = slots;
    this.tracker = tracker;
    this.slot = slot;
  }

  begin(): object {
    this.used = [];
    this.drafts = [];
    return this.view;
  }

  get(key: string): unknown {
    const at = this.used.indexOf(key);
    if (at >= 0) return this.drafts[at];
    const { read, results } = this.slots.projection(this.slot, entryAt, key);
    const draft = editable(this.slots, results, this.tracker.numberIn(read));
    this.set(key, draft);
    return draft;
  }

  set(key: string, value: unknown): void {
    const at = this.used.indexOf(key);
    this.drafts[at >= 0 ? at : this.used.push(key) - 1] = value;
  }

  keys(): string[] {
    const before = this.tracker.project(this.slot, Object.keys, undefined) as string[];
    return [...before, ...this.used.filter((key) => !before.includes(key))];
  }

  readonly project: Project = (derive, key) => {
    const { slots, slot, tracker, used, drafts } = this;
    if (used.length === 0) return tracker.project(slot, derive, key);
    // An entry that is out may have been edited, so the answer rests on the whole record.
    const record = { ...slots.content<Record<string, unknown>>(slot, tracker.numberIn(slot)) };
    used.forEach((name, at) => {
      if (drafts[at] === undefined) delete record[name];
      else record[name] = drafts[at];
    });
    return derive(record as never, key as never);
  };

  /** Adds triples, as `FieldTable.edit` takes them. */
  addChanges(field: number, changes: number[]): void {
    const { values } = this.slots;
    for (let at = 0; at < this.used.length; at++) {
      const key = this.used[at];
      const { read, results } = this.slots.projection(this.slot, entryAt, key);
      const before = results.ids[this.tracker.numberIn(read)];
      const after = values.intern(edited(this.drafts[at]), before);
      if (after !== before) changes.push(field, values.intern(key), after);
    }
  }
}
