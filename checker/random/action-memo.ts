import type { Action } from "../machine.ts";

/** A number for each action, computed when first wanted and forgotten all at once. */
export class ActionMemo {
  private readonly compute: (action: Action) => number;
  /** For each action id: the epoch in which it was computed, then the number. */
  private cells = new Float64Array(16);
  private epoch = 1;

  constructor(compute: (action: Action) => number) {
    this.compute = compute;
  }

  of(action: Action): number {
    const at = action.id * 2;
    if (at >= this.cells.length) this.cells = new Float64Array(at * 2 + 2);
    if (this.cells[at] !== this.epoch) {
      this.cells[at] = this.epoch;
      this.cells[at + 1] = this.compute(action);
    }
    return this.cells[at + 1] ?? 0;
  }

  forget(): void {
    this.epoch++;
  }
}
