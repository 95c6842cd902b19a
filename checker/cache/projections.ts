import { IntList } from "../collections/int-list.ts";
import type { Derive } from "../projection.ts";
import { Domain } from "./domain.ts";
import type { Values } from "./values.ts";

const BYTES_PER_RESULT = 56;

type Entries = Readonly<Record<string, unknown>>;

export const entryAt: Derive<Entries, string> = (entries, key) =>
  Object.hasOwn(entries, key) ? entries[key] : undefined;

interface Question {
  readonly read: number;
  readonly slot: number;
  readonly derive: Derive;
  readonly key: unknown;
}

/** One fact about the value in one slot. */
export class Projection {
  /** What stands for it in a list of reads. */
  readonly read: number;
  readonly slot: number;
  readonly results: Domain;
  private readonly inputs: Domain;
  private readonly derive: Derive;
  private readonly key: unknown;
  /** By the number of the slot's value: 1 + that of the result, or 0 until it is wanted. */
  private readonly numbers = new IntList();

  constructor(values: Values, inputs: Domain, { read, slot, derive, key }: Question) {
    this.read = read;
    this.slot = slot;
    this.results = new Domain(values);
    this.inputs = inputs;
    this.derive = derive;
    this.key = key;
  }

  get bytes(): number {
    return this.numbers.items.byteLength + this.results.ids.length * BYTES_PER_RESULT;
  }

  numberFor(input: number): number {
    const known = input < this.numbers.length ? this.numbers.at(input) : 0;
    return known > 0 ? known - 1 : this.learn(input);
  }

  private learn(input: number): number {
    const { numbers } = this;
    const result = this.results.number(this.derive(this.inputs.contents[input] as never, this.key as never));
    if (input >= numbers.length) numbers.extend(input + 1 - numbers.length);
    numbers.items[input] = result + 1;
    return result;
  }
}
