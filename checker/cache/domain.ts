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
    const known = this.numbers.get(id);
    if (known !== undefined) return known;
    this.numbers.set(id, this.ids.length);
    this.contents.push(this.values.get(id));
    return this.ids.push(id) - 1;
  }
}
