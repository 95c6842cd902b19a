import { keysOf, type Project } from "../projection.ts";
import type { Channel, Part, Reader } from "../system.ts";
import type { FieldTable } from "./field-table.ts";
import type { Projection } from "./projections.ts";
import { describeSlot, type Slots } from "./slots.ts";
import { partView, viewOf } from "./views.ts";

/** The slots that a piece of model code may read, and what to call it when it strays. */
export interface AllowedReads {
  readonly readable: ReadonlySet<number>;
  readonly title: string;
}

const NO_READS: readonly number[] = [];

/** The reader that model code gets. It notes each read once, in order. */
export class ReadTracker implements Reader {
  private readonly slots: Slots;
  /** By read: the last round that noted it. */
  private readonly readIn: number[];
  private readonly views: (object | undefined)[];
  private round = 0;
  private state: Int32Array | undefined;
  private allowed: AllowedReads | undefined;
  private reads: number[] = [];

  constructor(slots: Slots) {
    this.slots = slots;
    this.readIn = slots.bases.map(() => 0);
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

  /** Notes a read, and returns the number that it gives. */
  numberIn(read: number): number {
    if (!this.state) throw new Error(`The world must read lazily, but it read ${this.describe(read)} as it was built`);
    if (this.readIn[read] !== this.round) {
      if (this.allowed && !this.allowed.readable.has(this.slots.sources[read] ?? read)) {
        throw new Error(`${this.allowed.title} reads ${this.describe(read)}, which is outside its footprint`);
      }
      this.readIn[read] = this.round;
      this.reads.push(read);
    }
    return this.slots.numberAt(read, this.state);
  }

  /** Notes a read, and returns the value that it gives. */
  resultOf({ read, results }: Projection): unknown {
    return results.content(this.numberIn(read));
  }

  private content<Content>(slot: number): Content {
    return this.slots.content(slot, this.numberIn(slot));
  }

  private viewOf(table: FieldTable): object {
    const { firstSlot, domains, isRecord } = table;
    const set = (): never => {
      throw new TypeError(`${this.describe(firstSlot)} is read only, unless it is edited`);
    };
    const records = isRecord.map((byEntry, field) => {
      if (!byEntry) return undefined;
      const record = this.slots.projectionsOf(firstSlot + field);
      const project: Project = (question, key) => this.resultOf(record.question(question, key).answer);
      const view = viewOf({ get: (name) => this.resultOf(record.entry(name)), set, keys: () => keysOf(view), project });
      return view;
    });
    return partView(table, {
      get: (field) => records[field] ?? domains[field]?.content(this.numberIn(firstSlot + field)),
      set,
    });
  }

  private describe(slot: number): string {
    return describeSlot(this.slots.all[this.slots.sources[slot] ?? slot] ?? { name: String(slot) });
  }
}
