import { PairTable } from "../collections/pair-table.ts";
import type { Values } from "./values.ts";

/** The values seen in one slot, numbered densely so that they pack into few bits. */
export class Domain {
  /** By number: the value's id among all values. */
  readonly ids: number[] = [];
  private readonly values: Values;
  /** From 1 + an id to 1 + its number. */
  private readonly numbers = new PairTable();

  constructor(values: Values) {
    this.values = values;
  }

  /** The frozen value. */
  content(number: number): unknown {
    return this.values.get(this.ids[number] ?? 0);
  }

  /** `before` numbers the value that this one was made from, if any. */
  number(content: unknown, before?: number): number {
    const earlier = before === undefined ? undefined : this.ids[before];
    const id = this.values.intern(content, earlier);
    if (id === earlier && before !== undefined) return before;
    return this.numberOfId(id);
  }

  /** The number of a record with one entry changed. The key and its value are ids among all values. */
  withEntry(before: number, key: number, value: number): number {
    return this.numberOfId(this.values.withEntry(this.ids[before] ?? 0, key, value));
  }

  /** The number of a queue without its first few items, followed by the array with this id. */
  joined(before: number, dropped: number, added: number): number {
    return this.numberOfId(this.values.shapes.joined(this.ids[before] ?? 0, dropped, added));
  }

  numberOfId(id: number): number {
    const known = this.numbers.get(id + 1, 0);
    if (known > 0) return known - 1;
    this.numbers.add(id + 1, 0, this.ids.push(id));
    return this.ids.length - 1;
  }
}
