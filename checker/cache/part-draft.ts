import { editable, edited } from "./editable.ts";
import { EntriesDraft } from "./entries-draft.ts";
import { type FieldTable, WHOLE } from "./field-table.ts";
import type { ReadTracker } from "./read-tracker.ts";
import type { Slots } from "./slots.ts";
import { partView } from "./views.ts";

export const UNCHANGED = -1;
const UNUSED = Symbol("unused");

/** One part as a move edits it. It serves move after move. */
export interface PartDraft {
  readonly slot: number;
  /** Starts from the state that the tracker reads. */
  begin(): unknown;
  /** What the move did, as `Slots.after` takes it, or `UNCHANGED`. */
  change(): number;
}

export function partDraft(slots: Slots, tracker: ReadTracker, slot: number): PartDraft {
  const table = slots.fieldTables[slot];
  return table ? new FieldsDraft(slots, tracker, slot, table) : new WholeDraft(slots, tracker, slot);
}

class WholeDraft implements PartDraft {
  readonly slot: number;
  private readonly slots: Slots;
  private readonly tracker: ReadTracker;
  private draft: unknown;

  constructor(slots: Slots, tracker: ReadTracker, slot: number) {
    this.slots = slots;
    this.tracker = tracker;
    this.slot = slot;
  }

  begin(): unknown {
    this.draft = editable(this.slots, this.slots.domain(this.slot), this.tracker.numberIn(this.slot));
    return this.draft;
  }

  change(): number {
    const before = this.tracker.numberIn(this.slot);
    const after = this.slots.domain(this.slot).number(edited(this.draft), before);
    return after === before ? UNCHANGED : after;
  }
}

/** Copies, and so depends on, only the fields that the move uses. */
class FieldsDraft implements PartDraft {
  readonly slot: number;
  private readonly slots: Slots;
  private readonly tracker: ReadTracker;
  private readonly table: FieldTable;
  private readonly view: object;
  private readonly drafts: unknown[];
  /** By field, if it is cached by entry. */
  private readonly records: (EntriesDraft | undefined)[];
  private used: number[] = [];

  constructor(slots: Slots, tracker: ReadTracker, slot: number, table: FieldTable) {
    this.slots = slots;
    this.tracker = tracker;
    this.slot = slot;
    this.table = table;
    this.view = partView(table, this);
    this.records = table.isRecord.map((isRecord, field) =>
      isRecord ? new EntriesDraft(slots, tracker, table.firstSlot + field) : undefined,
    );
    this.drafts = table.domains.map(() => UNUSED);
  }

  begin(): unknown {
    this.drafts.fill(UNUSED);
    this.used = [];
    return this.view;
  }

  get(field: number): unknown {
    if (this.drafts[field] === UNUSED) {
      const slot = this.table.firstSlot + field;
      this.set(
        field,
        this.records[field]?.begin() ?? editable(this.slots, this.slots.domain(slot), this.tracker.numberIn(slot)),
      );
    }
    return this.drafts[field];
  }

  set(field: number, value: unknown): void {
    if (this.drafts[field] === UNUSED) this.used.push(field);
    this.drafts[field] = value;
  }

  change(): number {
    const changes: number[] = [];
    for (let at = 0; at < this.used.length; at++) {
      const field = this.used[at] ?? 0;
      const record = this.records[field];
      if (record && record.view === this.drafts[field]) {
        record.addChanges(field, changes);
        continue;
      }
      // Even a field that was only set is read here, since whether it changes depends on what it was.
      const before = this.tracker.numberIn(this.table.firstSlot + field);
      const after = this.slots.domain(this.table.firstSlot + field).number(edited(this.drafts[field]), before);
      if (after !== before) changes.push(field, WHOLE, after);
    }
    return changes.length === 0 ? UNCHANGED : this.table.edit(changes);
  }
}
