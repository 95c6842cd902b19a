import type { State } from "../cache/slots.ts";
import { StateSet } from "../cache/state-set.ts";
import type { Digraph } from "../collections/digraph.ts";
import { IntList } from "../collections/int-list.ts";
import { Cursor } from "../cursor.ts";
import type { Action, Machine } from "../machine.ts";
import { Orbit } from "./orbit.ts";
import { Successors } from "./successors.ts";
import { notSymmetric, type Renaming } from "./symmetry.ts";

/** The states found so far, one for each orbit of the symmetry, and how each was first reached. */
export class StateGraph {
  readonly states: StateSet;
  readonly orbit: Orbit;
  readonly successors: Successors;
  private reached = new Int32Array();
  /** For each batch, the first state that it expanded and the first that it could add. A parent each would cost more. */
  private readonly firstExpanded = new IntList();
  private readonly firstAdded = new IntList();
  private expanded = 0;

  constructor(machine: Machine, renamings: readonly Renaming[]) {
    this.states = new StateSet(machine.slots.count);
    this.orbit = new Orbit(machine, this.states, renamings);
    this.successors = new Successors(this.states, this.orbit);
    this.states.insert(this.states.packing.newKey());
  }

  get bytes(): number {
    return this.states.bytes + 2 * this.firstAdded.items.byteLength + this.successors.bytes;
  }

  /** Stores the successors that were gathered, and the edges to them. A batch is the next few states of one level. */
  store(edges: Digraph | undefined): void {
    const { states } = this;
    const { rows, rowEnds } = this.successors;
    if (rows.count > this.reached.length) this.reached = new Int32Array(2 * rows.count);
    this.firstExpanded.push(this.expanded);
    this.firstAdded.push(states.size);
    states.insertAll(rows.items, rows.count, this.reached);
    edges?.addNodes(rowEnds, this.reached);
    this.expanded += rowEnds.length;
    rowEnds.length = rows.count = 0;
  }

  /** A stored state and its renamings. */
  imagesOf(state: State): State[] {
    return [state, ...this.orbit.renamings.map((renaming) => renaming.state(state))];
  }

  has(state: State): boolean {
    return this.imagesOf(state).some((image) => this.states.indexOf(image) >= 0);
  }

  depthOf(index: number): number {
    let depth = 0;
    for (let state = index; state > 0; state = this.firstExpanded.at(this.batchThatAdded(state))) depth++;
    return depth;
  }

  /** A shortest run to `end`, which is a member of the orbit stored at `index`. */
  pathTo(index: number, end: State): Action[] {
    const cursor = new Cursor(this.orbit.cursor.machine);
    const actions: Action[] = [];
    for (let here = { index, state: end }; here.index > 0; ) {
      const step = this.stepInto(here.state, this.batchThatAdded(here.index), cursor);
      actions.push(step.action);
      here = step;
    }
    return actions.reverse();
  }

  private batchThatAdded(index: number): number {
    let [low, high] = [0, this.firstAdded.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.firstAdded.at(middle) <= index) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** The first step from one of the batch's states to this one. */
  private stepInto(target: State, batch: number, cursor: Cursor): { index: number; state: State; action: Action } {
    const end = batch + 1 < this.firstExpanded.length ? this.firstExpanded.at(batch + 1) : this.expanded;
    for (let index = this.firstExpanded.at(batch); index < end; index++) {
      for (const state of this.imagesOf(this.states.at(index))) {
        cursor.restore(state);
        for (const transition of cursor.enabled()) {
          cursor.restore(state);
          cursor.take(transition);
          if (cursor.state.every((value, slot) => value === target[slot]))
            return { index, state, action: transition.action };
        }
      }
    }
    throw notSymmetric("a run with their names swapped is not a run");
  }
}
