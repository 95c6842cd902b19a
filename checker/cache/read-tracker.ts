import type { Channel, Part, Reader } from "../system.ts";
import type { FieldTable } from "./field-table.ts";
import { fieldView } from "./field-view.ts";
import { describeSlot, type Slots } from "./slots.ts";

/** The slots that a piece of model code may read, and what to call it when it strays. */
export interface AllowedReads {
  readonly readable: ReadonlySet<number>;
  readonly title: string;
}

const NO_READS: readonly number[] = [];

/** The reader that model code gets. It notes each slot's first read, in order. */
export class ReadTracker implements Reader {
  private readonly slots: Slots;
  private readonly readIn: Float64Array;
  private readonly views: (object | undefined)[];
  private round = 0;
  private state: Int32Array | undefined;
  private allowed: AllowedReads | undefined;
  private reads: number[] = [];

  constructor(slots: Slots) {
    this.slots = slots;
    this.readIn = new Float64Array(slots.sources.length);
    this.views = slots.fieldTables.map((table) => table && this.viewOf(table));
  }

  /** Takes an extended state. Returns the list that the coming reads will fill. Those in `known` are left out of it. */
  begin(state: Int32Array, allowed?: AllowedReads, known: readonly number[] = NO_READS): number[] {
    this.state = state;
    this.allowed = allowed;
    this.round++;
    for (let at = 0; at < known.length; at++) this.readIn[known[at] ?? 0] = this.round;
    this.reads = [];
    return this.reads;
  }

  /** For a part that is cached by field, a view of whichever state is being read. */
  readonly read = <State>(part: Part<State>): State => {
    const slot = this.slots.of(part);
    return (this.state && (this.views[slot] as State | undefined)) ?? this.content(slot);
  };

  readonly queued = <Message>(channel: Channel<Message>): readonly Message[] => this.content(this.slots.of(channel));

  /** A reader that gives plain values alone. */
  readonly whole: Reader = { read: (part) => this.content(this.slots.of(part)), queued: this.queued };

  /** Notes a read, and returns the number of the slot's value. */
  numberIn(slot: number): number {
    if (!this.state) throw new Error(`The world must read lazily, but it read ${this.describe(slot)} as it was built`);
    if (this.readIn[slot] !== this.round) {
      if (this.allowed && !this.allowed.readable.has(this.slots.sources[slot] ?? slot)) {
        throw new Error(`${this.allowed.title} reads ${this.describe(slot)}, which is outside its footprint`);
      }
      this.readIn[slot] = this.round;
      this.reads.push(slot);
    }
    return this.state[slot] ?? 0;
  }

  private content<Content>(slot: number): Content {
    return this.slots.content(slot, this.numberIn(slot));
  }

  private viewOf(table: FieldTable): object {
    const { firstSlot, domains } = table;
    return fieldView(table, {
      get: (field) => domains[field]?.contents[this.numberIn(firstSlot + field)],
      set: () => {
        throw new TypeError(`${this.describe(firstSlot)} is read only, unless it is edited`);
      },
    });
  }

  private describe(slot: number): string {
    return describeSlot(this.slots.all[this.slots.sources[slot] ?? slot] ?? { name: String(slot) });
  }
}
