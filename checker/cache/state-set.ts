import { type Key, Packing, widened } from "./packing.ts";
import type { State } from "./slots.ts";

const PAGE_BITS = 12;
const PAGE_STATES = 1 << PAGE_BITS;
const MAX_LOAD = 0.7;
/** Below this many cells, rehashing costs more than the memory that growing slowly would save. */
const SMALL_TABLE = 1 << 20;
/** How many keys are hashed together. It divides a page. */
const CHUNK = 256;
const NO_PAGE = new Int32Array();

/** States in typed arrays, numbered in the order they were added. They are compared in full, never by hash alone. */
export class StateSet {
  size = 0;
  readonly packing: Packing;
  private readonly slotCount: number;
  private readonly scratch: Key;
  private readonly hashes = new Int32Array(CHUNK);
  private pages: Int32Array[] = [];
  private stride = 1;
  /** How many states fit without growing. */
  private room = 0;
  /** Open addressing. A cell's low bits hold 1 + a state's index, and its high bits those of that state's hash. */
  private table = new Int32Array(256);
  private readonly sink = new Int32Array(1);

  constructor(slotCount: number) {
    this.slotCount = slotCount;
    this.packing = new Packing(slotCount);
    this.scratch = this.packing.newKey();
  }

  get bytes(): number {
    return this.table.byteLength + this.pages.length * PAGE_STATES * this.stride * 4;
  }

  clear(): void {
    this.size = 0;
    this.table.fill(0);
  }

  /** Returns whether the state is new. */
  add(state: State): boolean {
    const size = this.size;
    return this.insert(this.packing.pack(state, this.scratch)) === size;
  }

  /** The state's index, or -1. */
  indexOf(state: State): number {
    const key = this.packing.pack(state, this.scratch);
    this.widen();
    this.hashAll(key, 0, 1);
    this.probeAll(key, 0, 1, this.hashes, false);
    return this.hashes[0] ?? 0;
  }

  at(index: number): State {
    const state = new Int32Array(this.slotCount);
    const set = (slot: number, value: number): void => {
      state[slot] = value;
    };
    this.packing.move({ state, set }, this.packing.newKey(), this.keyAt(index, this.scratch.fill(0)));
    return state;
  }

  /** Writes a stored state's words to a key whose other words are zero. */
  keyAt(index: number, key: Key): Key {
    const { stride } = this;
    const page = this.pages[index >> PAGE_BITS] ?? NO_PAGE;
    const offset = (index & (PAGE_STATES - 1)) * stride;
    for (let word = 0; word < stride; word++) key[word] = page[offset + word] ?? 0;
    return key;
  }

  /** The key's index, which is the old `size` if it is new. */
  insert(key: Key): number {
    this.insertAll(key, 1, this.hashes);
    return this.hashes[0] ?? 0;
  }

  /** Inserts `count` keys, which lie `packing.words` words apart, and writes their indexes to `results`. */
  insertAll(keys: Int32Array, count: number, results: Int32Array): void {
    if (this.size + count > this.room || this.packing.words > this.stride) this.makeRoom(this.size + count);
    for (let first = 0; first < count; first += CHUNK) {
      const length = Math.min(CHUNK, count - first);
      this.hashAll(keys, first, length);
      this.probeAll(keys, first, length, results, true);
    }
  }

  /** A hash starts from the last word and keeps zero at zero, so widening changes none. */
  private hashAll(keys: Int32Array, first: number, count: number): void {
    const { stride, hashes } = this;
    for (let row = 0, start = first * stride; row < count; row++, start += stride) {
      let hash = 0;
      for (let at = start + stride - 1; at >= start; at--) {
        hash = Math.imul(hash ^ (keys[at] ?? 0), 0x85ebca6b);
        hash ^= hash >>> 15;
      }
      hash = Math.imul(hash, 0xc2b2ae35);
      hashes[row] = hash ^ (hash >>> 16);
    }
  }

  /** Writes the index of each key that was just hashed, or -1 if it is new and not to be added. */
  private probeAll(keys: Int32Array, first: number, count: number, results: Int32Array, adds: boolean): void {
    const { table, stride, pages, hashes } = this;
    const mask = table.length - 1;
    // A large table lives in slow memory. With every cell touched first, the processor waits for them all at once.
    let touched = 0;
    for (let row = 0; row < count; row++) touched ^= table[(hashes[row] ?? 0) & mask] ?? 0;
    // Storing the result keeps the compiler from dropping the reads.
    this.sink[0] = touched;
    for (let row = 0, start = first * stride; row < count; row++, start += stride) {
      const hash = hashes[row] ?? 0;
      let index = -1;
      let at = hash & mask;
      for (let cell = table[at] ?? 0; cell !== 0; at = (at + 1) & mask, cell = table[at] ?? 0) {
        if (((cell ^ hash) & ~mask) !== 0) continue;
        const stored = (cell & mask) - 1;
        const page = pages[stored >> PAGE_BITS] ?? NO_PAGE;
        const offset = (stored & (PAGE_STATES - 1)) * stride;
        let differences = (page[offset] ?? 0) ^ (keys[start] ?? 0);
        for (let word = 1; word < stride; word++) differences |= (page[offset + word] ?? 0) ^ (keys[start + word] ?? 0);
        if (differences !== 0) continue;
        index = stored;
        break;
      }
      if (index < 0 && adds) {
        index = this.size++;
        const page = pages[index >> PAGE_BITS] ?? NO_PAGE;
        const offset = (index & (PAGE_STATES - 1)) * stride;
        for (let word = 0; word < stride; word++) page[offset + word] = keys[start + word] ?? 0;
        table[at] = (hash & ~mask) | this.size;
      }
      results[first + row] = index;
    }
  }

  private makeRoom(most: number): void {
    this.widen();
    while (most > MAX_LOAD * this.table.length) this.rehash();
    while (most > this.pages.length * PAGE_STATES) this.pages.push(new Int32Array(PAGE_STATES * this.stride));
    this.room = Math.min(Math.floor(MAX_LOAD * this.table.length), this.pages.length * PAGE_STATES);
  }

  private rehash(): void {
    this.table = new Int32Array(this.table.length * (this.table.length < SMALL_TABLE ? 8 : 2));
    // A new page that is read before it is written faults twice.
    this.table.fill(0);
    for (let first = 0; first < this.size; first += CHUNK) {
      this.relink(first, Math.min(CHUNK, this.size - first));
    }
  }

  private relink(first: number, count: number): void {
    const { table, hashes } = this;
    const mask = table.length - 1;
    this.hashAll(this.pages[first >> PAGE_BITS] ?? NO_PAGE, first & (PAGE_STATES - 1), count);
    for (let row = 0; row < count; row++) {
      const hash = hashes[row] ?? 0;
      let at = hash & mask;
      while (table[at] !== 0) at = (at + 1) & mask;
      table[at] = (hash & ~mask) | (first + row + 1);
    }
  }

  private widen(): void {
    const { words } = this.packing;
    if (words === this.stride) return;
    for (const [number, page] of this.pages.entries()) this.pages[number] = widened(page, this.stride, words);
    this.stride = words;
  }
}
