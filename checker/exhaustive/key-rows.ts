import { widened } from "../cache/packing.ts";

/** Keys that wait to be stored, side by side. */
export class KeyRows {
  items: Int32Array = new Int32Array();
  count = 0;
  words = 1;

  /** Makes room for so many more. */
  reserve(rows: number): void {
    const needed = (this.count + rows) * this.words;
    if (needed <= this.items.length) return;
    const larger = new Int32Array(2 * needed);
    larger.set(this.items);
    this.items = larger;
  }

  widen(words: number): void {
    this.items = widened(this.items, this.words, words);
    this.words = words;
  }
}
