import type { Key } from "../cache/packing.ts";
import type { StateSet } from "../cache/state-set.ts";
import { Cursor } from "../cursor.ts";
import type { Machine } from "../machine.ts";
import type { Renaming } from "./symmetry.ts";

/** One stored state and its renamings, unpacked. */
export class Orbit {
  /** Stands on the stored state. */
  readonly cursor: Cursor;
  /** That cursor, and one for each renaming. */
  readonly cursors: readonly Cursor[];
  /** Where each of them stands. */
  readonly keys: readonly Key[];
  readonly renamings: readonly Renaming[];
  private readonly states: StateSet;
  private readonly key: Key;
  private readonly mover: Pick<Cursor, "state" | "set">;
  private readonly target: Key;

  constructor(machine: Machine, states: StateSet, renamings: readonly Renaming[]) {
    this.states = states;
    this.renamings = renamings;
    this.cursor = new Cursor(machine);
    this.cursors = [this.cursor, ...renamings.map(() => new Cursor(machine))];
    this.key = states.packing.newKey();
    this.target = states.packing.newKey();
    this.keys = [this.key, ...renamings.map(() => states.packing.newKey())];
    this.mover =
      renamings.length === 0 ? this.cursor : { state: this.cursor.state, set: (slot, value) => this.set(slot, value) };
  }

  visit(index: number): void {
    this.states.packing.move(this.mover, this.key, this.states.keyAt(index, this.target));
  }

  /** The slots, and those that renaming takes them to. */
  withImages(slots: Iterable<number>): number[] {
    return [...slots].flatMap((slot) => [slot, ...this.renamings.map(({ slotImages }) => slotImages[slot] ?? slot)]);
  }

  private set(slot: number, value: number): void {
    this.cursor.set(slot, value);
    for (let at = 0; at < this.renamings.length; at++) {
      const renaming = this.renamings[at];
      const cursor = this.cursors[at + 1];
      const key = this.keys[at + 1];
      if (!renaming || !cursor || !key) continue;
      const image = renaming.slotImages[slot] ?? 0;
      const renamed = renaming.value(slot, value);
      this.states.packing.flip(key, 0, image, renamed ^ (cursor.state[image] ?? 0));
      cursor.set(image, renamed);
    }
  }
}
