import { ARRAY, NOTHING, OBJECT, Shapes } from "./shapes.ts";

/** A rough cost of one frozen copy with its table entries, and of each of its members. */
const BYTES_PER_COPY = 120;
const BYTES_PER_MEMBER = 8;
/** Stands for a copy that nothing has asked for yet. */
const UNMADE = {};

type Fields = Readonly<Record<string, unknown>>;

/** Numbers JSON values, so that equal values get one id and one frozen copy with sorted keys. */
export class Values {
  readonly shapes = new Shapes();
  private copiedBytes = 0;
  /** By id, up to the last that was made. The others among them are `UNMADE`. */
  private readonly copies: unknown[] = [];
  /** Primitives by value and frozen copies by identity: what an edit left alone is never walked again. */
  private readonly known = new Map<unknown, number>();

  constructor() {
    this.keep(this.shapes.addPrimitive(), undefined);
  }

  /** An estimate of the memory held. */
  get bytes(): number {
    return this.shapes.bytes + this.copiedBytes + this.copies.length * BYTES_PER_MEMBER;
  }

  get(id: number): unknown {
    const copy = id < this.copies.length ? this.copies[id] : UNMADE;
    return copy === UNMADE ? this.makeCopy(id) : copy;
  }

  /** The one frozen copy of a value, free of drafts and views. */
  copy(value: unknown): unknown {
    return this.get(this.intern(value));
  }

  /** A deep copy that may be changed. */
  thaw(id: number): unknown {
    const { copies } = this;
    const starts = this.shapes.starts.items;
    const start = starts[id] ?? 0;
    if (start === 0) return copies[id];
    const cells = this.shapes.cells.items;
    const end = start + (cells[start - 1] ?? 0);
    if (cells[start] === ARRAY) {
      const items: unknown[] = [];
      for (let at = start + 1; at < end; at++) items.push(this.thaw(cells[at] ?? 0));
      return items;
    }
    const fields: Record<string, unknown> = {};
    for (let at = start + 1; at < end; at += 2) {
      const field = cells[at + 1] ?? 0;
      fields[copies[cells[at] ?? 0] as string] = starts[field] === 0 ? copies[field] : this.thaw(field);
    }
    return fields;
  }

  /**
   * `before` is the id of the value that this one was made from, if any: comparing with it is faster than hashing. A
   * view in the value may intern others meanwhile.
   */
  intern(value: unknown, before: number = NOTHING): number {
    const id = this.known.get(value);
    if (id !== undefined) return id;
    if (typeof value === "function") throw new TypeError("State and messages must be plain JSON, not a function");
    const { shapes } = this;
    if (!isObject(value)) return this.keep(shapes.addPrimitive(), value);

    const from = shapes.pending.length;
    const start = shapes.starts.items[before] ?? 0;
    if (Array.isArray(value)) this.pushItems(value, start);
    else if (!this.pushSameKeys(value, start)) this.pushFields(value, start);
    if (!shapes.isPending(before, from)) return shapes.pop(from);
    shapes.pending.length = from;
    return before;
  }

  /** An object with one field set, or without it if the value is `NOTHING`. All three are ids. */
  withEntry(object: number, key: number, value: number): number {
    const { shapes, copies } = this;
    const { pending, cells } = shapes;
    const start = shapes.starts.at(object);
    const end = shapes.endOf(start);
    const at = this.placeOf(allowedKey(copies[key] as string), start + 1, end);
    const from = pending.length;
    shapes.pushCells(start, at);
    if (value !== NOTHING) {
      pending.push(key);
      pending.push(value);
    }
    shapes.pushCells(at < end && cells.at(at) === key ? at + 2 : at, end);
    return shapes.pop(from);
  }

  private pushItems(array: readonly unknown[], before: number): void {
    const { pending, cells } = this.shapes;
    const earlier = before > 0 && cells.at(before) === ARRAY ? cells.at(before - 1) - 1 : 0;
    pending.push(ARRAY);
    for (let at = 0; at < array.length; at++) {
      pending.push(this.intern(array[at], at < earlier ? cells.at(before + 1 + at) : NOTHING));
    }
  }

  /** The usual case, which needs no sorting: an object with the keys of the shape at `before`, or the first few. */
  private pushSameKeys(object: Fields, before: number): boolean {
    const { copies } = this;
    const { pending } = this.shapes;
    const cells = this.shapes.cells.items;
    const starts = this.shapes.starts.items;
    if (before === 0 || cells[before] !== OBJECT || Object.getPrototypeOf(object) !== Object.prototype) return false;
    const length = cells[before - 1] ?? 0;
    const from = pending.extend(length);
    pending.items[from] = OBJECT;
    let at = 1;
    // Unlike a lookup by key, `for…in` is fast whatever the object's class.
    for (const key in object) {
      const field = object[key];
      if (field === undefined) continue;
      const keyId = cells[before + at] ?? 0;
      if (at === length || key !== copies[keyId]) {
        pending.length = from;
        return false;
      }
      const was = cells[before + at + 1] ?? 0;
      const id = starts[was] === 0 && field === copies[was] ? was : this.intern(field, was);
      pending.items[from + at++] = keyId;
      pending.items[from + at++] = id;
    }
    pending.length = from + at;
    return true;
  }

  private pushFields(object: Fields, before: number): void {
    const prototype = Object.getPrototypeOf(object);
    if (prototype !== Object.prototype && prototype !== null && Object.getPrototypeOf(prototype) !== null) {
      throw new TypeError(`State and messages must be plain JSON, not a ${object.constructor.name}`);
    }
    const { pending, cells } = this.shapes;
    const keys = Object.keys(object);
    sortKeys(keys);
    const end = before > 0 && cells.at(before) === OBJECT ? this.shapes.endOf(before) : 0;
    pending.push(OBJECT);
    for (let at = 0, place = before + 1; at < keys.length; at++) {
      const key = keys[at] ?? "";
      const field = object[key];
      if (field === undefined) continue;
      const keyId = this.intern(allowedKey(key));
      place = this.placeOf(key, place, end);
      pending.push(keyId);
      pending.push(this.intern(field, place < end && cells.at(place) === keyId ? cells.at(place + 1) : NOTHING));
    }
  }

  /** Where a key is or belongs, among the cells of an object's keys and fields. */
  private placeOf(key: string, from: number, end: number): number {
    const cells = this.shapes.cells.items;
    let at = from;
    while (at < end && (this.copies[cells[at] ?? 0] as string) < key) at += 2;
    return at;
  }

  private makeCopy(id: number): unknown {
    const cells = this.shapes.cells.items;
    const start = this.shapes.starts.at(id);
    const end = this.shapes.endOf(start);
    let copy: object;
    if (cells[start] === ARRAY) {
      const items: unknown[] = [];
      for (let at = start + 1; at < end; at++) items.push(this.get(cells[at] ?? 0));
      copy = items;
    } else {
      const fields: Record<string, unknown> = {};
      for (let at = start + 1; at < end; at += 2)
        fields[this.copies[cells[at] ?? 0] as string] = this.get(cells[at + 1] ?? 0);
      copy = fields;
    }
    this.copiedBytes += BYTES_PER_COPY + BYTES_PER_MEMBER * (end - start);
    this.keep(id, Object.freeze(copy));
    return copy;
  }

  private keep(id: number, copy: unknown): number {
    const { copies } = this;
    while (copies.length <= id) copies.push(UNMADE);
    copies[id] = copy;
    this.known.set(copy, id);
    return id;
  }
}

function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

/** By insertion: an object's keys are few, an edited one's are mostly in order, and `sort` is slow to start. */
function sortKeys(keys: string[]): void {
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next] ?? "";
    let at = next;
    for (; at > 0 && key < (keys[at - 1] ?? ""); at--) keys[at] = keys[at - 1] ?? "";
    keys[at] = key;
  }
}

function allowedKey(key: string): string {
  if (key === "__proto__") throw new TypeError('State and messages may not have the key "__proto__"');
  return key;
}
