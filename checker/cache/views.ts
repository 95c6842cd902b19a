/** Objects that stand for a part or for a record in one, and ask for a member only when code uses it. */
import { PROJECT, type Project } from "../projection.ts";
import type { FieldTable } from "./field-table.ts";

type Fields = Record<string, unknown>;

/** Where a view keeps its members. One that is `undefined` is absent. */
export interface Members {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
  /** Sorted. It may list absent ones too. */
  keys(): readonly string[];
  readonly project?: Project;
}

/** Where a part's view keeps its fields, by their position in a `FieldTable`. */
export interface FieldAccess {
  get(field: number): unknown;
  set(field: number, value: unknown): void;
}

export function viewOf(members: Members): Fields {
  return new Proxy<Fields>({}, new Traps(members));
}

export function partView(table: FieldTable, access: FieldAccess): object {
  const { fieldsByKey, keys } = table;
  const rest = (): Fields => access.get(keys.length) as Fields;
  return viewOf({
    get(key: string): unknown {
      const field = fieldsByKey.get(key);
      return field === undefined ? rest()[key] : access.get(field);
    },
    set(key: string, value: unknown): void {
      const field = fieldsByKey.get(key);
      if (field === undefined) rest()[key] = value;
      else access.set(field, value);
    },
    keys: () => [...keys, ...Object.keys(rest())].sort(),
  });
}

class Traps implements ProxyHandler<object> {
  private readonly members: Members;

  constructor(members: Members) {
    this.members = members;
  }

  get(_: object, key: string | symbol): unknown {
    // Libraries ask for symbols of their own, which no state has.
    if (typeof key === "symbol") return key === PROJECT ? this.members.project : undefined;
    return this.members.get(key);
  }

  set(_: object, key: string, value: unknown): boolean {
    this.members.set(key, value);
    return true;
  }

  deleteProperty(target: object, key: string): boolean {
    return this.set(target, key, undefined);
  }

  has(target: object, key: string | symbol): boolean {
    return this.get(target, key) !== undefined;
  }

  ownKeys(): readonly string[] {
    // A plain object lists whole numbers first and by size. A proxy keeps the order that it is given.
    return Object.keys(Object.fromEntries(this.members.keys().map((key) => [key, true])));
  }

  getOwnPropertyDescriptor(target: object, key: string | symbol): PropertyDescriptor | undefined {
    const value = this.get(target, key);
    // A function can only be inherited.
    if (value === undefined || typeof value === "function") return undefined;
    return { value, enumerable: true, configurable: true, writable: true };
  }
}
