import type { Values } from "./values.ts";

/** The values seen in one slot, numbered densely so that they pack into few bits. */
export class Domain {
  /** By number: the frozen value, and its id among all values. */
  readonly contents: unknown[] = [];
  readonly ids: number[] = [];
  private readonly values: Values;
  private readonly numbers = new Map<number, number>();

  constructor(values: Values) {
    this.values = values;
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
    return this.numberOfId(this.values.joined(this.ids[before] ?? 0, dropped, added));
  }

  private numberOfId(id: number): number {
    const known = this.numbers.get(id);
    if (known !== undefined) return known;
    this.numbers.set(id, this.ids.length);
    this.contents.push(this.values.get(id));
    return this.ids.push(id) - 1;
  }
}
