import { IntList } from "../collections/int-list.ts";
import { Domain } from "./domain.ts";
import type { Values } from "./values.ts";

type Fields = Readonly<Record<string, unknown>>;

/** In a change, it stands where an entry's key would. */
export const WHOLE = -1;

/**
 * The values of a part that is cached by field, each as a row of its fields' numbers. There is a field for each key of
 * the initial value, and a last one, the rest, which is an object of all other keys.
 */
export class FieldTable {
  readonly keys: readonly string[];
  readonly fieldsByKey: ReadonlyMap<string, number>;
  /** By field: whether it is cached by entry. */
  readonly isRecord: readonly boolean[];
  readonly domains: readonly Domain[];
  /** The slot of the first field. The others follow it. */
  readonly firstSlot: number;
  readonly width: number;
  /** By number, side by side. */
  readonly rows = new IntList();
  private readonly values: Values;
  /** Each is a length, and then its changes. */
  private readonly edits = new IntList();
  private readonly contents: unknown[] = [];
  /** Open addressing: 1 + a row's number. */
  private table = new Int32Array(16);
  private size = 0;

  constructor(values: Values, initial: object, firstSlot: number, records: readonly string[] = []) {
    this.values = values;
    this.keys = Object.keys(initial);
    this.fieldsByKey = new Map(this.keys.map((key, field) => [key, field]));
    this.width = this.keys.length + 1;
    this.domains = Array.from({ length: this.width }, () => new Domain(values));
    this.isRecord = this.domains.map((_, field) => records.includes(this.keys[field] ?? ""));
    this.firstSlot = firstSlot;
  }

  get bytes(): number {
    return this.rows.items.byteLength + this.edits.items.byteLength + this.table.byteLength;
  }

  /** The whole value, which is put together only when it is asked for. */
  content(number: number): unknown {
    while (this.contents.length <= number) this.contents.push(undefined);
    this.contents[number] ??= this.compose(number);
    return this.contents[number];
  }

  number(content: unknown): number {
    const entries = Object.entries(content as Fields);
    const rest = Object.fromEntries(entries.filter(([key]) => !this.fieldsByKey.has(key)));
    const fields = [...this.keys.map((key) => (content as Fields)[key]), rest];
    for (const [field, domain] of this.domains.entries()) this.rows.push(domain.number(fields[field]));
    return this.numberLastRow();
  }

  /** Numbers a change, for `after`, from triples: a field, `WHOLE` and its new number, or else what `withEntry` takes. */
  edit(changes: readonly number[]): number {
    const edit = this.edits.push(changes.length) + 1;
    for (let at = 0; at < changes.length; at++) this.edits.push(changes[at] ?? 0);
    return edit;
  }

  after(before: number, edit: number): number {
    const edits = this.edits.items;
    const { width } = this;
    const row = this.rows.extend(width);
    const rows = this.rows.items;
    for (let field = 0; field < width; field++) rows[row + field] = rows[before * width + field] ?? 0;
    const end = edit + (edits[edit - 1] ?? 0);
    for (let at = edit; at < end; at += 3) {
      const field = edits[at] ?? 0;
      const key = edits[at + 1] ?? 0;
      const value = edits[at + 2] ?? 0;
      rows[row + field] =
        key === WHOLE ? value : (this.domains[field]?.withEntry(rows[row + field] ?? 0, key, value) ?? 0);
    }
    return this.numberLastRow();
  }

  private compose(number: number): unknown {
    const fields = this.domains.map((domain, field) => domain.content(this.rows.at(number * this.width + field)));
    const whole = Object.assign(Object.fromEntries(this.keys.map((key, field) => [key, fields[field]])), fields.at(-1));
    return this.values.copy(whole);
  }

  /** Keeps the row only if it is new. */
  private numberLastRow(): number {
    const cell = this.cellOf(this.size);
    const known = this.table[cell] ?? 0;
    if (known > 0) {
      this.rows.length -= this.width;
      return known - 1;
    }
    this.table[cell] = ++this.size;
    if (2 * this.size > this.table.length) this.rehash();
    return this.size - 1;
  }

  /** The cell of an equal row, or else the empty one where it belongs. */
  private cellOf(number: number): number {
    const { table, width } = this;
    const rows = this.rows.items;
    const row = number * width;
    let hash = 0;
    for (let field = 0; field < width; field++)
      hash = Math.imul(hash ^ (hash >>> 15) ^ (rows[row + field] ?? 0), 0x85ebca6b);
    for (let at = hash ^ (hash >>> 16); ; ) {
      at = (at + 1) & (table.length - 1);
      const other = ((table[at] ?? 0) - 1) * width;
      if (other < 0) return at;
      let field = 0;
      while (field < width && rows[other + field] === rows[row + field]) field++;
      if (field === width) return at;
    }
  }

  private rehash(): void {
    this.table = new Int32Array(4 * this.table.length);
    for (let number = 0; number < this.size; number++) this.table[this.cellOf(number)] = number + 1;
  }
}
