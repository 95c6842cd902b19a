import type { Key, Packing } from "../cache/packing.ts";
import { IntList } from "../collections/int-list.ts";

/** An entry takes two lookups to make, and is worth its cost if it is then found once. */
const LEAST_LOOKUPS_PER_ENTRY = 3;

/**
 * Memoises a function of a few slots by their bits in a packed state, so that a hit needs no unpacking. More slots and
 * bits may join later: an old entry is then found for fewer states, and is still right for those.
 *
 * A full memo starts again. A breadth-first search seldom needs what it learnt many levels ago.
 */
export class KeyMemo {
  /** Each entry is a masked key, followed by what the caller pushed after `add`. */
  readonly entries = new IntList();
  /** It once filled up with too few hits. */
  isFutile = false;
  private readonly packing: Packing;
  private readonly slots = new Set<number>();
  private readonly table: Int32Array;
  private readonly shift: number;
  private mask: Key = new Int32Array(1);
  /** How many bits the packing had when the mask was made. */
  private bits = 0;
  private size = 0;
  private lookups = 0;
  /** The empty cell at which the last miss ended. */
  private free = 0;

  /** It holds half as many entries as it has cells. */
  constructor(packing: Packing, cellBits: number) {
    this.packing = packing;
    this.table = new Int32Array(1 << cellBits);
    this.shift = 32 - cellBits;
  }

  get bytes(): number {
    return this.table.byteLength + this.entries.items.byteLength;
  }

  dependOn(slots: Iterable<number>): void {
    for (const slot of slots) this.slots.add(slot);
    this.remask();
  }

  /** Where the result starts among the entries, or 0. */
  find(key: Key): number {
    if (this.bits !== this.packing.bits) this.remask();
    this.lookups++;
    const { mask, table } = this;
    const words = mask.length;
    const entries = this.entries.items;
    let hash = 0;
    for (let word = 0; word < words; word++) {
      hash = Math.imul(hash ^ (hash >>> 15) ^ ((key[word] ?? 0) & (mask[word] ?? 0)), 0x9e3779b1);
    }
    for (let at = hash >>> this.shift; ; ) {
      at = (at + 1) & (table.length - 1);
      const start = table[at] ?? 0;
      if (start === 0) {
        this.free = at;
        return 0;
      }
      let differences = 0;
      for (let word = 0; word < words; word++) {
        differences |= ((key[word] ?? 0) & (mask[word] ?? 0)) ^ (entries[start - words + word] ?? 0);
      }
      if (differences === 0) return start;
    }
  }

  /** The key must be new. Returns where its result will start. */
  add(key: Key): number {
    if (2 * this.size === this.table.length) {
      this.isFutile ||= this.lookups < LEAST_LOOKUPS_PER_ENTRY * this.size;
      this.clear();
    }
    this.find(key);
    const { entries, mask } = this;
    for (let word = 0; word < mask.length; word++) entries.push((key[word] ?? 0) & (mask[word] ?? 0));
    this.table[this.free] = entries.length;
    this.size++;
    return entries.length;
  }

  private remask(): void {
    const { packing } = this;
    if (packing.words !== this.mask.length) this.clear();
    this.mask = packing.maskOf(this.slots);
    this.bits = packing.bits;
  }

  private clear(): void {
    if (this.size > 0) this.table.fill(0);
    this.entries.length = this.size = this.lookups = 0;
  }
}
