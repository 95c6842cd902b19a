import type { Slots } from "./slots.ts";

/**
 * Which answers about one state rest on which slots, and which are out of date. An answer is a rule's moves or a
 * condition's truth, and is known by a number. Sets of answers are bit masks.
 */
export class Dependencies {
  readonly stale: Int32Array;
  readonly words: number;
  /** For each slot, a mask of `words` words. */
  readonly readers: Int32Array;
  private readonly bases: readonly number[];

  constructor({ width, bases }: Slots, words: number) {
    this.bases = bases;
    this.words = words;
    this.stale = new Int32Array(words).fill(-1);
    this.readers = new Int32Array(width * words);
  }

  /** The answers that are these bits of this word rest on the reads. */
  note(reads: readonly number[], word: number, bits: number): void {
    const { readers, words, bases } = this;
    for (let at = 0; at < reads.length; at++) {
      const cell = (bases[reads[at] ?? 0] ?? 0) * words + word;
      readers[cell] = (readers[cell] ?? 0) | bits;
    }
  }

  /** False only if none of these answers rests on the slot now. The mask's first word is the `firstWord`th of all. */
  mayRestOn(slot: number, answers: Int32Array, firstWord: number): boolean {
    let found = 0;
    for (let word = 0; word < answers.length; word++) {
      found |= (this.readers[slot * this.words + firstWord + word] ?? 0) & (answers[word] ?? 0);
    }
    return found !== 0;
  }

  /** The slot has changed. */
  invalidate(slot: number): void {
    const { stale, readers, words } = this;
    for (let word = 0, at = slot * words; word < words; word++, at++) {
      stale[word] = (stale[word] ?? 0) | (readers[at] ?? 0);
      readers[at] = 0;
    }
  }
}
