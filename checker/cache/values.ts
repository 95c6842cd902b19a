import { IntList } from "../collections/int-list.ts";
import { PairTable } from "../collections/pair-table.ts";

const ARRAY = 1;
const OBJECT = 2;
/** The number of `undefined`, which no object or array equals. */
const NOTHING = 0;
/** A rough cost of one frozen copy with its table entries, and of each of its members. */
const BYTES_PER_COPY = 150;
const BYTES_PER_MEMBER = 12;

type Fields = Readonly<Record<string, unknown>>;

/** Numbers JSON values, so that equal values get one number and one frozen copy with sorted keys. */
export class Values {
  /** An estimate of the memory held. */
  bytes = 0;
  private readonly copies: unknown[] = [];
  private readonly sizes = new IntList();
  /** Primitives by value and frozen copies by identity: what an edit left alone is never walked again. */
  private readonly known = new Map<unknown, number>();
  /** A shape is ARRAY and the items' numbers, or OBJECT and those of each key and field. Each is kept after its length. */
  private readonly shapes = new IntList();
  /** By number, where its shape starts; 0 for a primitive. */
  private readonly starts = new IntList();
  /** From a shape's rank among those with its hash, and that hash, to its number. */
  private readonly numbers = new PairTable();
  /** The shapes that are being built, each above that of the value that holds it. */
  private readonly pending = new IntList();

  constructor() {
    this.add(undefined, 0, 0);
  }

  get(id: number): unknown {
    return this.copies[id];
  }

  /** How many objects and arrays the value is made of. */
  sizeOf(id: number): number {
    return this.sizes.at(id);
  }

  /** The one frozen copy of a value, free of drafts and views. */
  copy(value: unknown): unknown {
    return this.get(this.intern(value));
  }

  /** A deep copy that may be changed. */
  thaw(id: number): unknown {
    const start = this.starts.at(id);
    if (start === 0) return this.copies[id];
    const shapes = this.shapes.items;
    const end = start + (shapes[start - 1] ?? 0);
    if (shapes[start] === ARRAY) {
      const items: unknown[] = [];
      for (let at = start + 1; at < end; at++) items.push(this.thaw(shapes[at] ?? 0));
      return items;
    }
    const fields: Record<string, unknown> = {};
    for (let at = start + 1; at < end; at += 2) fields[this.keyAt(at)] = this.thaw(shapes[at + 1] ?? 0);
    return fields;
  }

  /**
   * `before` numbers the value that this one was made from, if any: comparing with it is faster than hashing. A view in
   * the value may intern others meanwhile.
   */
  intern(value: unknown, before: number = NOTHING): number {
    if (value === this.copies[before]) return before;
    const id = this.known.get(value);
    if (id !== undefined) return id;
    if (typeof value === "function") throw new TypeError("State and messages must be plain JSON, not a function");
    if (!isObject(value)) return this.add(value, 0, 0);

    const from = this.pending.length;
    if (Array.isArray(value)) this.pushItems(value, this.starts.at(before));
    else if (!this.pushSameKeys(value, this.starts.at(before))) this.pushFields(value, before);
    if (!this.hasPendingShape(before, from)) return this.popShape(from);
    this.pending.length = from;
    return before;
  }

  /** An object with one field set, or without it if the value is `undefined`. All three are numbers. */
  withEntry(object: number, key: number, value: number): number {
    const { pending, shapes } = this;
    const name = this.copies[key] as string;
    const start = this.starts.at(object);
    const end = start + shapes.at(start - 1);
    let at = start + 1;
    while (at < end && this.keyAt(at) < name) at += 2;
    const from = pending.length;
    this.pushShape(start, at);
    if (value !== NOTHING) {
      pending.push(key);
      pending.push(value);
    }
    this.pushShape(at < end && shapes.at(at) === key ? at + 2 : at, end);
    return this.popShape(from);
  }

  /** An array without its first few items, followed by another. Both are numbers. */
  joined(array: number, dropped: number, other: number): number {
    const { pending, shapes } = this;
    const first = this.starts.at(array);
    const second = this.starts.at(other);
    const from = pending.length;
    pending.push(ARRAY);
    this.pushShape(first + 1 + dropped, first + shapes.at(first - 1));
    this.pushShape(second + 1, second + shapes.at(second - 1));
    return this.popShape(from);
  }

  private pushShape(from: number, to: number): void {
    for (let at = from; at < to; at++) this.pending.push(this.shapes.at(at));
  }

  private pushItems(array: readonly unknown[], before: number): void {
    const { pending, shapes } = this;
    const earlier = before > 0 && shapes.at(before) === ARRAY ? shapes.at(before - 1) - 1 : 0;
    pending.push(ARRAY);
    for (let at = 0; at < array.length; at++) {
      pending.push(this.intern(array[at], at < earlier ? shapes.at(before + 1 + at) : NOTHING));
    }
  }

  /** The usual case, which needs no sorting: an object with the keys of the shape at `before`, or the first few. */
  private pushSameKeys(object: Fields, before: number): boolean {
    const { pending, shapes } = this;
    if (before === 0 || shapes.at(before) !== OBJECT || Object.getPrototypeOf(object) !== Object.prototype)
      return false;
    const from = pending.length;
    const length = shapes.at(before - 1);
    pending.push(OBJECT);
    let at = before + 1;
    // Unlike a lookup by key, `for…in` is fast whatever the object's class.
    for (const key in object) {
      const field = object[key];
      if (field === undefined) continue;
      if (at === before + length || key !== this.keyAt(at)) {
        pending.length = from;
        return false;
      }
      const was = shapes.at(at + 1);
      pending.push(shapes.at(at));
      pending.push(field === this.copies[was] ? was : this.intern(field, was));
      at += 2;
    }
    return true;
  }

  private pushFields(object: Fields, before: number): void {
    const prototype = Object.getPrototypeOf(object);
    if (prototype !== Object.prototype && prototype !== null && Object.getPrototypeOf(prototype) !== null) {
      throw new TypeError(`State and messages must be plain JSON, not a ${object.constructor.name}`);
    }
    const earlier = this.copies[before];
    const keys = Object.keys(object);
    // An edited copy is mostly in order already, and sorting is slow even then.
    if (!isSorted(keys)) keys.sort();
    this.pending.push(OBJECT);
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at] ?? "";
      const field = object[key];
      if (field === undefined) continue;
      const was = isObject(field) && isObject(earlier) ? this.known.get(earlier[key]) : NOTHING;
      this.pending.push(this.intern(key));
      this.pending.push(this.intern(field, was ?? NOTHING));
    }
  }

  private keyAt(at: number): string {
    return this.copies[this.shapes.at(at)] as string;
  }

  private hasPendingShape(id: number, from: number): boolean {
    const start = this.starts.at(id);
    const length = this.pending.length - from;
    const shapes = this.shapes.items;
    const pending = this.pending.items;
    if (start === 0 || shapes[start - 1] !== length) return false;
    for (let at = 0; at < length; at++) if (shapes[start + at] !== pending[from + at]) return false;
    return true;
  }

  /** Takes the last pending shape, and returns its number. */
  private popShape(from: number): number {
    const { items, length } = this.pending;
    let hash = 0;
    for (let at = from; at < length; at++) hash = Math.imul((hash >>> 15) ^ hash ^ (items[at] ?? 0), 0x85ebca6b);
    for (let rank = 1; ; rank++) {
      let id = this.numbers.get(rank, hash);
      if (id === NOTHING) {
        id = this.addShape(from);
        this.numbers.add(rank, hash, id);
      }
      if (!this.hasPendingShape(id, from)) continue;
      this.pending.length = from;
      return id;
    }
  }

  private addShape(from: number): number {
    const { pending, shapes } = this;
    const members: unknown[] = [];
    let size = 1;
    const start = shapes.push(pending.length - from) + 1;
    shapes.push(pending.at(from));
    for (let at = from + 1; at < pending.length; at++) {
      const member = pending.at(at);
      shapes.push(member);
      members.push(this.copies[member]);
      size += this.sizes.at(member);
    }
    this.bytes += BYTES_PER_COPY + BYTES_PER_MEMBER * members.length;
    return this.add(Object.freeze(pending.at(from) === ARRAY ? members : objectOf(members)), size, start);
  }

  private add(copy: unknown, size: number, start: number): number {
    this.known.set(copy, this.copies.length);
    this.sizes.push(size);
    this.starts.push(start);
    return this.copies.push(copy) - 1;
  }
}

function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

function isSorted(keys: readonly string[]): boolean {
  for (let at = 1; at < keys.length; at++) if ((keys[at] ?? "") < (keys[at - 1] ?? "")) return false;
  return true;
}

function objectOf(keysAndFields: readonly unknown[]): object {
  const object: Record<string, unknown> = {};
  for (let at = 0; at < keysAndFields.length; at += 2) {
    const key = String(keysAndFields[at]);
    if (key === "__proto__") throw new TypeError('State and messages may not have the key "__proto__"');
    object[key] = keysAndFields[at + 1];
  }
  return object;
}
