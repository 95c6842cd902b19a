/** A growing list of 32-bit integers, outside the garbage collector's care. */
export class IntList {
  items = new Int32Array(256);
  length = 0;

  at(index: number): number {
    return this.items[index] ?? 0;
  }

  /** Returns the new item's index. */
  push(item: number): number {
    const index = this.extend(1);
    this.items[index] = item;
    return index;
  }

  /** Adds items, which are zero unless something was popped, and returns the index of the first. */
  extend(count: number): number {
    const first = this.length;
    this.length += count;
    if (this.length > this.items.length) this.grow();
    return first;
  }

  pop(): number {
    return this.at(--this.length);
  }

  private grow(): void {
    const larger = new Int32Array(Math.max(this.length, this.items.length * 2));
    larger.set(this.items);
    this.items = larger;
  }
}
