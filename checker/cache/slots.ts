import { PairTable } from "../collections/pair-table.ts";
import type { Channel, Part, System } from "../system.ts";
import { Domain } from "./domain.ts";
import { FieldTable } from "./field-table.ts";
import { Projection, RecordProjections } from "./projections.ts";
import { Values } from "./values.ts";

/** A global state: for each part and then each channel, the number of its value. All zeros is the initial state. */
export type State = Int32Array;

export function describeSlot({ name, owner }: Part | Channel): string {
  return owner === undefined ? `"${name}"` : `"${name}" of ${owner}`;
}

/** What one move does to one channel. */
interface QueueEdit {
  readonly takes: boolean;
  /** The id of an array of messages. */
  readonly sent: number;
}

/**
 * Gives each part and channel a position in the state vector, and numbers the values that appear there.
 *
 * The caches are keyed by an extended state, which goes on with derived slots: the first message of each channel, and
 * each field of the parts that are cached by field. A read is such a slot, or past those a projection of one.
 */
export class Slots {
  readonly all: readonly (Part | Channel)[];
  readonly count: number;
  readonly partCount: number;
  readonly values = new Values();
  /** By part, if it is cached by field. */
  readonly fieldTables: readonly (FieldTable | undefined)[];
  /** The length of an extended state. */
  readonly width: number;
  /** By read: the part or channel that it is, or is derived from. */
  readonly sources: number[];
  /** By read: the slot that it is, or is a projection of. */
  readonly bases: number[];
  private readonly projections: Projection[] = [];
  /** By slot. */
  private readonly records: (RecordProjections | undefined)[] = [];
  /** Each slot's values. A part that is cached by field has its own in its table. */
  private readonly domains: readonly Domain[];
  private readonly positions = new Map<Part | Channel, number>();
  /** By channel and queue, the number of its first message. */
  private readonly heads: readonly number[][];
  private readonly edits: QueueEdit[] = [];
  private readonly editNumbers = new PairTable();
  /** By slot: from an edit and a value to 1 + what it makes of that value. A part that is cached whole has none. */
  private readonly editResults: readonly (PairTable | undefined)[];

  constructor({ parts, channels }: Pick<System<unknown>, "parts" | "channels">) {
    this.all = [...parts, ...channels];
    this.count = this.all.length;
    this.partCount = parts.length;
    this.heads = channels.map(() => []);
    const sources = [...this.all.keys(), ...channels.map((_, channel) => parts.length + channel)];
    const domains = sources.map(() => new Domain(this.values));
    this.fieldTables = parts.map(({ byField, byEntry, initial }, slot) => {
      if (!byField) return undefined;
      const table = new FieldTable(this.values, Object(initial), sources.length, byEntry);
      sources.push(...table.domains.map(() => slot));
      domains.push(...table.domains);
      return table;
    });
    this.editResults = this.all.map((_, slot) =>
      slot < parts.length && !this.fieldTables[slot] ? undefined : new PairTable(),
    );
    this.width = sources.length;
    this.sources = sources;
    this.bases = [...sources.keys()];
    this.domains = domains;
    this.all.forEach((holder, slot) => {
      if (this.positions.has(holder)) throw new Error(`The system lists ${describeSlot(holder)} twice`);
      this.positions.set(holder, slot);
      this.number(slot, slot < parts.length ? parts[slot]?.initial : []);
    });
  }

  get bytes(): number {
    const tables = bytesOf(this.fieldTables) + bytesOf(this.projections) + bytesOf(this.records);
    return this.values.bytes + bytesOf(this.editResults) + tables;
  }

  of(holder: Part | Channel): number {
    const slot = this.positions.get(holder);
    if (slot === undefined) throw new Error(`${describeSlot(holder)} is not among the system's parts and channels`);
    return slot;
  }

  headSlot(channel: number): number {
    return channel + this.count - this.partCount;
  }

  domain(slot: number): Domain {
    const domain = this.domains[slot];
    if (!domain) throw new RangeError(`No slot ${slot}`);
    return domain;
  }

  /** For a slot that holds a record. */
  projectionsOf(slot: number): RecordProjections {
    this.records[slot] ??= new RecordProjections(this.values, (derive) => {
      const projection = new Projection(this.values, this.domain(slot), this.bases.length, slot, derive);
      this.projections.push(projection);
      this.bases.push(slot);
      this.sources.push(this.sources[slot] ?? slot);
      return projection;
    });
    return this.records[slot];
  }

  /** The number that a read gives in an extended state. */
  numberAt(read: number, state: Int32Array): number {
    if (read < this.width) return state[read] ?? 0;
    const projection = this.projections[read - this.width];
    return projection ? projection.numberFor(state[projection.slot] ?? 0) : 0;
  }

  /** The frozen value behind a number. Only the caller knows its type, from the part or channel that it holds. */
  content<Content = unknown>(slot: number, number: number): Content {
    const table = slot < this.partCount ? this.fieldTables[slot] : undefined;
    return (table ? table.content(number) : this.domain(slot).content(number)) as Content;
  }

  number(slot: number, content: unknown): number {
    if (slot < this.partCount) return (this.fieldTables[slot] ?? this.domain(slot)).number(content);
    return this.noteHead(slot, this.domain(slot).number(content));
  }

  /** Equal for two queues of a channel when the same message is first, and 0 when none is. */
  head(slot: number, queue: number): number {
    return this.heads[slot - this.partCount]?.[queue] ?? 0;
  }

  /** Numbers a change to a channel, for `after`. It does not depend on the queue, so one cached move serves them all. */
  queueEdit(slot: number, edit: QueueEdit): number {
    const target = 2 * slot + (edit.takes ? 2 : 1);
    let number = this.editNumbers.get(target, edit.sent);
    if (number === 0) {
      number = this.edits.push(edit);
      this.editNumbers.add(target, edit.sent, number);
    }
    return number;
  }

  /** A slot's value after a change: a `queueEdit`, a `FieldTable.edit`, or else the part's new value. */
  after(slot: number, before: number, change: number): number {
    const results = this.editResults[slot];
    if (!results) return change;
    const known = results.get(change, before);
    if (known > 0) return known - 1;
    const table = slot < this.partCount ? this.fieldTables[slot] : undefined;
    const after = table ? table.after(before, change) : this.editQueue(slot, before, change);
    results.add(change, before, after + 1);
    return after;
  }

  private noteHead(slot: number, queue: number): number {
    const heads = this.heads[slot - this.partCount];
    if (heads?.length === queue) {
      const first = this.values.shapes.firstItem(this.domain(slot).ids[queue] ?? 0);
      heads.push(this.domain(this.headSlot(slot)).numberOfId(first));
    }
    return queue;
  }

  private editQueue(slot: number, before: number, change: number): number {
    const edit = this.edits[change - 1];
    if (!edit) throw new RangeError(`No edit ${change}`);
    return this.noteHead(slot, this.domain(slot).joined(before, Number(edit.takes), edit.sent));
  }
}

function bytesOf(holders: readonly ({ readonly bytes: number } | undefined)[]): number {
  return holders.reduce((sum, holder) => sum + (holder?.bytes ?? 0), 0);
}
