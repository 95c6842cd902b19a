/** A hash table from two integers to a third. The first must be positive. */
export class PairTable {
  private cells = new Int32Array(3 * 16);
  private shift = 28;
  private size = 0;

  get bytes(): number {
    return this.cells.byteLength;
  }

  /** The stored number, or 0. */
  get(first: number, second: number): number {
    const cells = this.cells;
    for (let at = this.home(first, second); ; at = at + 3 === cells.length ? 0 : at + 3) {
      const found = cells[at];
      if (found === first && cells[at + 1] === second) return cells[at + 2] ?? 0;
      if (found === 0) return 0;
    }
  }

  /** The pair must be new. */
  add(first: number, second: number, value: number): void {
    if (++this.size * 6 > this.cells.length) this.grow();
    this.place(first, second, value);
  }

  private home(first: number, second: number): number {
    return ((Math.imul(first, 0x9e3779b1) + Math.imul(second, 0x6a09e667)) >>> this.shift) * 3;
  }

  private place(first: number, second: number, value: number): void {
    const cells = this.cells;
    let at = this.home(first, second);
    while (cells[at] !== 0) at = at + 3 === cells.length ? 0 : at + 3;
    cells[at] = first;
    cells[at + 1] = second;
    cells[at + 2] = value;
  }

  private grow(): void {
    const old = this.cells;
    this.cells = new Int32Array(old.length * 2);
    this.shift--;
    for (let at = 0; at < old.length; at += 3) {
      if (old[at] !== 0) this.place(old[at] ?? 0, old[at + 1] ?? 0, old[at + 2] ?? 0);
    }
  }
}
