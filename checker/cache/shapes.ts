import { IntList } from "../collections/int-list.ts";
import { PairTable } from "../collections/pair-table.ts";

export const ARRAY = 1;
export const OBJECT = 2;
/** The id of `undefined`, which no object or array equals. */
export const NOTHING = 0;

/**
 * Gives each value an id, and equal arrays or objects the same one, by their shapes. A shape is ARRAY and the ids of
 * the items, or OBJECT and those of each key and field, sorted by key.
 */
export class Shapes {
  /** Each shape, after its length. */
  readonly cells = new IntList();
  /** By id, where its shape starts; 0 for a primitive. */
  readonly starts = new IntList();
  /** By id, how many objects and arrays the value is made of. */
  readonly sizes = new IntList();
  /** The shapes that are being built, each above that of the value that holds it. */
  readonly pending = new IntList();
  /** From a shape's rank among those with its hash, and that hash, to its id. */
  private readonly ids = new PairTable();

  get bytes(): number {
    return this.cells.items.byteLength + 2 * this.starts.items.byteLength + this.ids.bytes;
  }

  addPrimitive(): number {
    this.sizes.push(0);
    return this.starts.push(0);
  }

  /** Where the shape that starts there ends. */
  endOf(start: number): number {
    return start + (this.cells.items[start - 1] ?? 0);
  }

  pushCells(from: number, to: number): void {
    const first = this.pending.extend(to - from) - from;
    const pending = this.pending.items;
    const cells = this.cells.items;
    for (let at = from; at < to; at++) pending[first + at] = cells[at] ?? 0;
  }

  /** Whether the pending cells from there on are this value's shape. */
  isPending(id: number, from: number): boolean {
    const start = this.starts.items[id] ?? 0;
    const length = this.pending.length - from;
    const cells = this.cells.items;
    const pending = this.pending.items;
    if (start === 0 || cells[start - 1] !== length) return false;
    for (let at = 0; at < length; at++) if (cells[start + at] !== pending[from + at]) return false;
    return true;
  }

  /** Takes the pending cells from there on, and returns the id of that shape. */
  pop(from: number): number {
    const { items, length } = this.pending;
    let hash = 0;
    for (let at = from; at < length; at++) hash = Math.imul((hash >>> 15) ^ hash ^ (items[at] ?? 0), 0x85ebca6b);
    for (let rank = 1; ; rank++) {
      let id = this.ids.get(rank, hash);
      if (id === NOTHING) {
        id = this.add(from);
        this.ids.add(rank, hash, id);
      } else if (!this.isPending(id, from)) continue;
      this.pending.length = from;
      return id;
    }
  }

  /** An array without its first few items, followed by another. */
  joined(array: number, dropped: number, other: number): number {
    const first = this.starts.at(array);
    const second = this.starts.at(other);
    const from = this.pending.push(ARRAY);
    this.pushCells(first + 1 + dropped, this.endOf(first));
    this.pushCells(second + 1, this.endOf(second));
    return this.pop(from);
  }

  firstItem(array: number): number {
    const start = this.starts.at(array);
    return this.endOf(start) > start + 1 ? this.cells.at(start + 1) : NOTHING;
  }

  field(object: number, key: number): number {
    const cells = this.cells.items;
    const start = this.starts.at(object);
    for (let at = start + 1, end = this.endOf(start); at < end; at += 2)
      if (cells[at] === key) return cells[at + 1] ?? 0;
    return NOTHING;
  }

  /** An OBJECT or an ARRAY of what becomes of an object's fields, without those that become `NOTHING`. */
  mapFields(object: number, replace: (key: number, field: number) => number, kind: number): number {
    const { cells, pending } = this;
    const start = this.starts.at(object);
    const from = pending.push(kind);
    for (let at = start + 1, end = this.endOf(start); at < end; at += 2) {
      const field = replace(cells.at(at), cells.at(at + 1));
      if (field === NOTHING) continue;
      if (kind === OBJECT) pending.push(cells.at(at));
      pending.push(field);
    }
    return this.pop(from);
  }

  private add(from: number): number {
    const length = this.pending.length - from;
    const start = this.cells.extend(1 + length) + 1;
    const cells = this.cells.items;
    const pending = this.pending.items;
    const sizes = this.sizes.items;
    let size = 1;
    cells[start - 1] = length;
    cells[start] = pending[from] ?? 0;
    for (let at = 1; at < length; at++) {
      const member = pending[from + at] ?? 0;
      cells[start + at] = member;
      size += sizes[member] ?? 0;
    }
    this.sizes.push(size);
    return this.starts.push(start);
  }
}
