import type { Key } from "../cache/packing.ts";
import { StateSet } from "../cache/state-set.ts";
import { IntList } from "../collections/int-list.ts";
import type { GoalClause } from "../condition-table.ts";
import { Cursor } from "../cursor.ts";
import type { Action, Machine, Transition } from "../machine.ts";
import { ANY_PACE, HOLDS_BACK_LATE, LATE, URGENT, WORK } from "../paces.ts";

const CAPACITY = 90_000;
const BYTES_PER_NODE = 40;
const BYTES_PER_EDGE = 16;

/** A move that one state offers, by its number. None is 0. A late move is offered only where it is not held back. */
export type Edge = number;

/** A way to choose among a state's moves, before it is known which of them are enabled. */
export interface Chooser {
  /** Which moves it wants to see. Default: all. */
  readonly test?: (action: Action) => boolean;
  /** Whether it must always see them in the order in which they are offered. */
  readonly keepsOrder?: boolean;
  /** The index of one of the first `count` actions, or -1 for none. */
  winner(actions: readonly Action[], count: number): number;
}

const FIRST: Chooser = { winner: () => 0 };

/** What is known of an edge, until a run takes it and so learns its target. */
const UNASKED = -1;
const DISABLED = -2;
const ENABLED = -3;

/**
 * A position among the states that runs have visited. Most steps of a long search retrace an earlier run, and cost
 * one link here; the cursor is moved only to answer something new. Nodes and edges are numbers, which spares the
 * garbage collector.
 */
export class VisitedGraph {
  /** Filled by `gather`, which returns how many entries count, and by `choose`, which also keeps the edge of each. */
  readonly actions: Action[] = [];
  private readonly edges: Edge[] = [];
  private readonly capacity: number;
  private readonly machine: Machine;
  private readonly position: Cursor;
  private readonly lateRules: Int32Array;
  private readonly otherRules: Int32Array;
  private readonly states: StateSet;
  /** Where the cursor stands. */
  private readonly key: Key;
  private readonly target: Key;
  /** By node, and one more: its first edge. */
  private readonly firstEdges = new IntList();
  /** Two for each node: the numbers of the last masks of conditions that all held there. */
  private readonly cleared = new IntList();
  private readonly maskNumbers = new WeakMap<Int32Array, number>();
  private masks = 0;
  /** By node and condition, those that were asked for one by one. */
  private readonly truths = new Map<number, boolean>();
  /** By edge. */
  private readonly actionIds = new IntList();
  private readonly targets = new IntList();
  /** The nodes that the current run has left. */
  private readonly trail = new IntList();
  private here = 0;
  private cursorAt = 0;
  /** The edge that was last resolved, and what it does. It is often the next to be taken. */
  private lastResolved: Edge = 0;
  private lastTransition: Transition | undefined;

  /** Past `capacity` states, the next run starts on an empty graph. */
  constructor(machine: Machine, capacity: number = CAPACITY) {
    this.capacity = capacity;
    this.machine = machine;
    this.position = new Cursor(machine);
    this.lateRules = machine.rulesAt(LATE);
    this.otherRules = machine.rulesAt(ANY_PACE & ~LATE);
    this.states = new StateSet(machine.slots.count);
    this.key = this.states.packing.newKey();
    this.target = this.states.packing.newKey();
    this.clear();
  }

  /** An estimate of the memory held. */
  get bytes(): number {
    return this.states.bytes + this.states.size * BYTES_PER_NODE + this.targets.length * BYTES_PER_EDGE;
  }

  /** Goes to the initial state. */
  restart(): void {
    this.here = this.trail.length = 0;
    if (this.states.size > this.capacity) this.clear();
  }

  /** A cursor on the current state, to be read and not moved. */
  cursor(): Cursor {
    const { states } = this;
    if (this.cursorAt !== this.here) states.packing.move(this.position, this.key, states.keyAt(this.here, this.target));
    this.cursorAt = this.here;
    return this.position;
  }

  /** Lists the current state's moves, enabled or not. */
  gather(): number {
    const first = this.firstEdges.at(this.here);
    const count = this.firstEdges.at(this.here + 1) - first;
    for (let at = 0; at < count; at++) {
      const action = this.machine.actions[this.actionIds.at(first + at)];
      if (action) this.actions[at] = action;
    }
    return count;
  }

  /**
   * An enabled move at one of the paces. If the winner is not enabled, the chooser is asked again without it.
   * Its helpers are spelt out: Node would compile a shorter function anew into each of its many callers.
   */
  choose(paces: number, chooser: Chooser): Action | undefined {
    const { edges, actions, here, machine } = this;
    const { test, keepsOrder } = chooser;
    const firstEdges = this.firstEdges.items;
    const actionIds = this.actionIds.items;
    const targets = this.targets.items;
    let count = 0;
    for (let edge = firstEdges[here] ?? 0, end = firstEdges[here + 1] ?? 0; edge < end; edge++) {
      const action = machine.actions[actionIds[edge] ?? 0];
      if (!action || (action.paceBit & paces) === 0 || test?.(action) === false) continue;
      edges[count] = edge;
      actions[count++] = action;
    }
    for (; count > 0; count--) {
      const index = chooser.winner(actions, count);
      const action = index >= 0 ? actions[index] : undefined;
      if (!action) return undefined;
      const edge = edges[index] ?? 0;
      if (targets[edge] === UNASKED) {
        this.lastResolved = edge;
        this.lastTransition = this.cursor().find(action);
        targets[edge] = this.lastTransition ? ENABLED : DISABLED;
      }
      if (targets[edge] !== DISABLED) return action;
      if (keepsOrder) {
        edges.copyWithin(index, index + 1, count);
        actions.copyWithin(index, index + 1, count);
      } else {
        edges.copyWithin(index, count - 1, count);
        actions.copyWithin(index, count - 1, count);
      }
    }
    return undefined;
  }

  canMove(paces: number): boolean {
    return this.choose(paces, FIRST) !== undefined;
  }

  isStuck(assumesWorkEnds: boolean): boolean {
    return !this.canMove(URGENT | LATE | (assumesWorkEnds ? WORK : 0));
  }

  /** The action's edge, if it is enabled. */
  find(action: Action): Edge | undefined {
    const end = this.firstEdges.at(this.here + 1);
    for (let edge = this.firstEdges.at(this.here); edge < end; edge++) {
      if (this.actionIds.at(edge) === action.id) return this.isEnabled(edge) ? edge : undefined;
    }
    return undefined;
  }

  /** Whether no remembered run has taken it. */
  isNew(edge: Edge): boolean {
    return this.targets.at(edge) < 0;
  }

  take(edge: Edge): void {
    this.trail.push(this.here);
    if (this.isNew(edge)) this.follow(edge);
    else this.here = this.targets.at(edge);
  }

  holds(condition: number): boolean {
    const question = this.here * this.machine.conditions.length + condition;
    const truth = this.truths.get(question) ?? this.cursor().holds(condition);
    this.truths.set(question, truth);
    return truth;
  }

  /** Whether the goal is false after each of the current run's steps from `start` to `end`, and owed at the end. */
  owes({ after, condition }: GoalClause, start: number, end: number): boolean {
    const { here, trail } = this;
    let isTriggered = after === undefined;
    let step = end;
    for (; step >= 0 && (step >= start || !isTriggered); step--) {
      this.here = step < trail.length ? trail.at(step) : here;
      if (this.holds(condition)) break;
      isTriggered ||= after !== undefined && this.holds(after);
    }
    this.here = here;
    return step < start && isTriggered;
  }

  /** The mask must not change afterwards. */
  holdsAll(conditions: Int32Array): boolean {
    const mask = this.maskNumbers.get(conditions) ?? this.numberMask(conditions);
    const cleared = this.cleared.items;
    const last = 2 * this.here;
    if (cleared[last] === mask || cleared[last + 1] === mask) return true;
    if (!this.cursor().holdsAll(conditions)) return false;
    cleared[last + 1] = cleared[last] ?? 0;
    cleared[last] = mask;
    return true;
  }

  private numberMask(conditions: Int32Array): number {
    this.maskNumbers.set(conditions, ++this.masks);
    return this.masks;
  }

  private isEnabled(edge: Edge): boolean {
    if (this.targets.at(edge) === UNASKED) this.targets.items[edge] = this.resolve(edge) ? ENABLED : DISABLED;
    return this.targets.at(edge) !== DISABLED;
  }

  private resolve(edge: Edge): Transition | undefined {
    const action = this.machine.actions[this.actionIds.at(edge)];
    this.lastResolved = edge;
    this.lastTransition = action && this.cursor().find(action);
    return this.lastTransition;
  }

  private follow(edge: Edge): void {
    const cursor = this.cursor();
    const transition = edge === this.lastResolved ? this.lastTransition : this.resolve(edge);
    if (!transition) throw new RangeError(`Edge ${edge} is not enabled`);
    const { changes } = transition;
    for (let at = 0; at < changes.length; at += 2) {
      const slot = changes[at] ?? 0;
      const before = cursor.state[slot] ?? 0;
      const after = this.machine.slots.after(slot, before, changes[at + 1] ?? 0);
      this.states.packing.flip(this.key, 0, slot, before ^ after);
      cursor.set(slot, after);
    }
    this.arrive();
    this.targets.items[edge] = this.here;
  }

  /** Goes to the node where the cursor stands, and adds it if it is new. */
  private arrive(): void {
    const known = this.states.size;
    this.here = this.cursorAt = this.states.insert(this.key);
    if (this.here < known) return;
    this.cleared.push(0);
    this.cleared.push(0);
    this.firstEdges.push(0);
    const surely = this.addEdges(this.otherRules);
    if ((surely & HOLDS_BACK_LATE) === 0 && !this.canMove(HOLDS_BACK_LATE)) this.addEdges(this.lateRules);
  }

  /** Adds to the last node. Returns the paces at which it is sure to have a move. */
  private addEdges(rules: Int32Array): number {
    const { position, actionIds, targets } = this;
    const count = position.gatherCandidates(rules);
    const first = actionIds.extend(count);
    targets.extend(count);
    let paces = 0;
    for (let at = 0; at < count; at++) {
      const action = position.candidates[at]?.action;
      if (!action) continue;
      actionIds.items[first + at] = action.id;
      targets.items[first + at] = action.footprint.consumes ? ENABLED : UNASKED;
      if (action.footprint.consumes) paces |= action.paceBit;
    }
    this.firstEdges.items[this.here + 1] = first + count;
    return paces;
  }

  private clear(): void {
    this.states.clear();
    this.truths.clear();
    this.firstEdges.length = this.cleared.length = this.lastResolved = 0;
    this.actionIds.length = this.targets.length = 1;
    this.firstEdges.push(1);
    this.position.restore();
    this.key.fill(0);
    this.arrive();
  }
}
