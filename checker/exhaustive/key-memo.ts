import type { Key, Packing } from "../cache/packing.ts";
import { IntList } from "../collections/int-list.ts";

/** An entry takes two lookups to make, and is worth its cost if it is then found once. */
const LEAST_LOOKUPS_PER_ENTRY = 3;
const FIRST_TABLE_BITS = 14;
const GROWTH_BITS = 2;

/**
 * Memoises a function of a few slots by their bits in a packed state, so that a hit needs no unpacking. More slots and
 * bits may join later: an old entry is then found for fewer states, and is still right for those.
 *
 * A full memo starts again, larger if it may. A breadth-first search seldom needs what it learnt many levels ago.
 */
export class KeyMemo {
  /**
   * The mask, the hash table and then the entries: one array is faster to reach than three. An entry is a masked key,
   * followed by what the caller pushed after `add`.
   */
  readonly cells = new IntList();
  /** It once filled up with too few hits. */
  isFutile = false;
  private readonly packing: Packing;
  private readonly slots = new Set<number>();
  private readonly mostTableBits: number;
  private words = 0;
  /** How many bits the packing had when the mask was made. */
  private bits = -1;
  private tableBits = 0;
  private size = 0;
  private lookups = 0;

  /** The table grows to `2 ** mostTableBits` cells, and is full when half of them are used. */
  constructor(packing: Packing, mostTableBits: number) {
    this.packing = packing;
    this.mostTableBits = mostTableBits;
  }

  get bytes(): number {
    return this.cells.items.byteLength;
  }

  dependOn(slots: Iterable<number>): void {
    for (const slot of slots) this.slots.add(slot);
    this.bits = -1;
  }

  /** Where the result starts among the cells. For a new key it is negative: the complement of its place in the table. */
  find(key: Key): number {
    if (this.bits !== this.packing.bits) this.remask();
    this.lookups++;
    const { words, tableBits } = this;
    const cells = this.cells.items;
    let hash = 0;
    for (let word = 0; word < words; word++) {
      hash = Math.imul(hash ^ (hash >>> 15) ^ ((key[word] ?? 0) & (cells[word] ?? 0)), 0x9e3779b1);
    }
    for (let at = hash >> (32 - tableBits); ; ) {
      at = (at + 1) & ((1 << tableBits) - 1);
      const start = cells[words + at] ?? 0;
      if (start === 0) return ~(words + at);
      let differences = 0;
      for (let word = 0; word < words; word++) {
        differences |= ((key[word] ?? 0) & (cells[word] ?? 0)) ^ (cells[start - words + word] ?? 0);
      }
      if (differences === 0) return start;
    }
  }

  /** The key must be new. Returns where its result will start. */
  add(key: Key): number {
    if (2 * this.size === 1 << this.tableBits) {
      if (this.tableBits < this.mostTableBits) this.tableBits += GROWTH_BITS;
      else this.isFutile ||= this.lookups < LEAST_LOOKUPS_PER_ENTRY * this.size;
      this.clear();
    }
    const place = ~this.find(key);
    const { words } = this;
    const entry = this.cells.extend(words);
    const cells = this.cells.items;
    for (let word = 0; word < words; word++) cells[entry + word] = (key[word] ?? 0) & (cells[word] ?? 0);
    cells[place] = entry + words;
    this.size++;
    return entry + words;
  }

  private remask(): void {
    const { packing } = this;
    if (packing.words !== this.words) {
      this.words = packing.words;
      this.tableBits = FIRST_TABLE_BITS;
      this.clear();
    }
    this.cells.items.set(packing.maskOf(this.slots));
    this.bits = packing.bits;
  }

  private clear(): void {
    this.cells.items.fill(0, this.words, this.cells.length);
    this.cells.length = this.words;
    this.cells.extend(1 << this.tableBits);
    this.size = this.lookups = 0;
  }
}
