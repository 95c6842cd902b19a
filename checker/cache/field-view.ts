import type { FieldTable } from "./field-table.ts";

type Fields = Record<string | symbol, unknown>;

/** Where a view keeps its fields, by their position in a `FieldTable`. */
export interface FieldAccess {
  get(field: number): unknown;
  set(field: number, value: unknown): void;
}

/** An object that stands for a whole part, and asks for a field only when code uses it. */
export function fieldView(table: FieldTable, access: FieldAccess): object {
  return new Proxy({}, new FieldTraps(table, access));
}

class FieldTraps implements ProxyHandler<object> {
  private readonly table: FieldTable;
  private readonly access: FieldAccess;

  constructor(table: FieldTable, access: FieldAccess) {
    this.table = table;
    this.access = access;
  }

  get(_: object, key: string | symbol): unknown {
    const field = this.table.fieldsByKey.get(key);
    if (field !== undefined) return this.access.get(field);
    // Libraries ask for symbols of their own, which no state has.
    return typeof key === "symbol" ? undefined : this.rest()[key];
  }

  set(_: object, key: string | symbol, value: unknown): boolean {
    const field = this.table.fieldsByKey.get(key);
    if (field === undefined) this.rest()[key] = value;
    else this.access.set(field, value);
    return true;
  }

  deleteProperty(target: object, key: string | symbol): boolean {
    return this.set(target, key, undefined);
  }

  has(target: object, key: string | symbol): boolean {
    return this.get(target, key) !== undefined;
  }

  ownKeys(): string[] {
    const sorted = [...this.table.keys, ...Object.keys(this.rest())].sort();
    // A plain object lists whole numbers first and by size. A proxy keeps the order that it is given.
    return Object.keys(Object.fromEntries(sorted.map((key) => [key, true])));
  }

  getOwnPropertyDescriptor(target: object, key: string | symbol): PropertyDescriptor | undefined {
    const value =
      this.table.fieldsByKey.has(key) || Object.hasOwn(this.rest(), key) ? this.get(target, key) : undefined;
    return value === undefined ? undefined : { value, enumerable: true, configurable: true, writable: true };
  }

  private rest(): Fields {
    return this.access.get(this.table.keys.length) as Fields;
  }
}
