import type { Cursor } from "../cursor.ts";
import type { State } from "./slots.ts";

/** A state as bits. Only the first `Packing.words` words are ever set. */
export type Key = Int32Array;

/**
 * Packs states without loss. Each bit of each slot's number gets the next free position when it is first set, so a
 * slot widens without moving anything, and a change costs only the bits that it flips.
 */
export class Packing {
  words = 1;
  bits = 0;
  private readonly slotCount: number;
  /** By slot * 32 + bit; -1 until that bit is first set. */
  private readonly positions: Int32Array;
  /** The reverse: by position. */
  private readonly owners: Int32Array;
  private readonly widths: Int32Array;
  private readonly flips: Int32Array;
  private readonly flipped: Int32Array;

  constructor(slotCount: number) {
    this.slotCount = slotCount;
    this.positions = new Int32Array(slotCount * 32).fill(-1);
    this.owners = new Int32Array(slotCount * 32);
    this.widths = new Int32Array(slotCount);
    this.flips = new Int32Array(slotCount);
    this.flipped = new Int32Array(slotCount);
  }

  /** The initial state's key. */
  newKey(): Key {
    return new Int32Array(this.slotCount + 1);
  }

  pack(state: State, key: Key): Key {
    key.fill(0);
    for (let slot = 0; slot < this.slotCount; slot++) this.flip(key, 0, slot, state[slot] ?? 0);
    return key;
  }

  /** Changes a slot in the key that starts at `offset`: `difference` is the exclusive or of its old and new numbers. */
  flip(key: Int32Array, offset: number, slot: number, difference: number): void {
    for (let bits = difference; bits !== 0; bits &= bits - 1) {
      const owner = slot * 32 + 31 - Math.clz32(bits & -bits);
      let position = this.positions[owner] ?? -1;
      if (position < 0) position = this.assign(owner);
      key[offset + (position >> 5)] = (key[offset + (position >> 5)] ?? 0) ^ (1 << position);
    }
  }

  /** How many bits these slots have so far. */
  bitsOf(slots: Iterable<number>): number {
    let bits = 0;
    for (const slot of slots) bits += this.widths[slot] ?? 0;
    return bits;
  }

  /** Every bit that these slots have so far, in `words` words. */
  maskOf(slots: ReadonlySet<number>): Key {
    const mask = new Int32Array(this.words);
    for (let position = 0; position < this.bits; position++) {
      if (slots.has((this.owners[position] ?? 0) >> 5))
        mask[position >> 5] = (mask[position >> 5] ?? 0) | (1 << position);
    }
    return mask;
  }

  /** Moves a cursor, and the key that describes where it stands, to another key. */
  move(cursor: Pick<Cursor, "state" | "set">, key: Key, target: Key): void {
    const { flips, flipped } = this;
    let count = 0;
    for (let word = 0; word < this.words; word++) {
      const wanted = target[word] ?? 0;
      for (let bits = wanted ^ (key[word] ?? 0); bits !== 0; bits &= bits - 1) {
        const owner = this.owners[word * 32 + 31 - Math.clz32(bits & -bits)] ?? 0;
        const slot = owner >> 5;
        if (flips[slot] === 0) flipped[count++] = slot;
        flips[slot] = (flips[slot] ?? 0) | (1 << owner);
      }
      key[word] = wanted;
    }
    for (let at = 0; at < count; at++) {
      const slot = flipped[at] ?? 0;
      cursor.set(slot, (cursor.state[slot] ?? 0) ^ (flips[slot] ?? 0));
      flips[slot] = 0;
    }
  }

  private assign(owner: number): number {
    this.positions[owner] = this.bits;
    this.owners[this.bits] = owner;
    this.widths[owner >> 5] = (this.widths[owner >> 5] ?? 0) + 1;
    this.words = (this.bits >> 5) + 1;
    return this.bits++;
  }
}

/** A copy of keys that lie side by side, with more words for each. */
export function widened(keys: Int32Array, words: number, wider: number): Int32Array {
  const count = Math.floor(keys.length / words);
  const copy = new Int32Array(count * wider);
  for (let row = 0; row < count; row++) {
    for (let word = 0; word < words; word++) copy[row * wider + word] = keys[row * words + word] ?? 0;
  }
  return copy;
}
