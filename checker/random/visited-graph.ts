import type { Key } from "../cache/packing.ts";
import { StateSet } from "../cache/state-set.ts";
import type { GoalClause } from "../condition-table.ts";
import { Cursor } from "../cursor.ts";
import type { Action, Candidate, Machine } from "../machine.ts";
import { PACE_BITS } from "../system.ts";

const CAPACITY = 50_000;
const BYTES_PER_NODE = 100;
const BYTES_PER_EDGE = 64;

/** Sets of paces, to be joined with `|`. */
export const HOLDS_BACK_LATE: number = PACE_BITS.prompt | PACE_BITS.timer;
export const URGENT: number = HOLDS_BACK_LATE | PACE_BITS.deadline;
export const LATE: number = PACE_BITS.late;
export const WORK: number = PACE_BITS.work;
export const OUTSIDE: number = PACE_BITS.outside;
export const ANY_PACE: number = URGENT | LATE | WORK | OUTSIDE;

/** A move that one state offers. */
export interface Edge {
  readonly action: Action;
  readonly candidate: Candidate;
  readonly paceBit: number;
  /** Whether it changes anything, and where it leads, once some run has asked. */
  enabled: boolean | undefined;
  to: Node | undefined;
}

interface Node {
  readonly index: number;
  readonly edges: readonly Edge[];
  /** The last two masks of conditions that all held here. */
  cleared: Int32Array | undefined;
  clearedBefore: Int32Array | undefined;
  /** By condition, those that were asked for one by one. */
  truths: boolean[] | undefined;
}

/**
 * A position among the states that runs have visited. Most steps of a long search retrace an earlier run, and cost
 * one link here; the cursor is moved only to answer something new.
 */
export class VisitedGraph {
  /** Filled by `gather`, which returns how many entries count. */
  readonly edges: Edge[] = [];
  private readonly capacity: number;
  private readonly position: Cursor;
  private readonly allRules: Int32Array;
  private states: StateSet;
  private readonly key: Key;
  private nodes: Node[] = [];
  /** The nodes that the current run has left. */
  private trail: Node[] = [];
  private edgeCount = 0;
  private here: Node;
  private cursorAt: Node;

  /** Past `capacity` states, the next run starts on an empty graph. */
  constructor(machine: Machine, capacity: number = CAPACITY) {
    this.capacity = capacity;
    this.position = new Cursor(machine);
    this.allRules = machine.rulesWhere(() => true);
    this.states = new StateSet(machine.slots.count);
    this.key = this.states.packing.newKey();
    this.here = this.cursorAt = this.intern();
  }

  /** An estimate of the memory held. */
  get bytes(): number {
    return this.states.bytes + this.nodes.length * BYTES_PER_NODE + this.edgeCount * BYTES_PER_EDGE;
  }

  /** The moves of the current state, enabled or not. */
  get offered(): readonly Edge[] {
    return this.here.edges;
  }

  /** Goes to the initial state. */
  restart(): void {
    this.trail.length = 0;
    const [first] = this.nodes;
    if (first && this.nodes.length <= this.capacity) {
      this.here = first;
      return;
    }
    this.states = new StateSet(this.position.state.length);
    this.nodes = [];
    this.edgeCount = 0;
    this.position.restore();
    this.key.fill(0);
    this.here = this.cursorAt = this.intern();
  }

  /** A cursor on the current state, to be read and not moved. */
  cursor(): Cursor {
    if (this.cursorAt !== this.here) this.states.load(this.here.index, this.position, this.key);
    this.cursorAt = this.here;
    return this.position;
  }

  gather(paces: number): number {
    let count = 0;
    const { edges } = this.here;
    for (let at = 0; at < edges.length; at++) {
      const edge = edges[at];
      if (edge && edge.paceBit & paces) this.edges[count++] = edge;
    }
    return count;
  }

  isEnabled(edge: Edge): boolean {
    edge.enabled ??= this.cursor().resolve(edge.candidate) !== undefined;
    return edge.enabled;
  }

  canMove(paces: number): boolean {
    const { edges } = this.here;
    for (let at = 0; at < edges.length; at++) {
      const edge = edges[at];
      if (edge && edge.paceBit & paces && (edge.enabled ?? this.isEnabled(edge))) return true;
    }
    return false;
  }

  isStuck(assumesWorkEnds: boolean): boolean {
    return !this.canMove(URGENT | LATE | (assumesWorkEnds ? WORK : 0));
  }

  /** The action's edge, if it is enabled. */
  find(action: Action): Edge | undefined {
    if (action.pace === "late" && this.canMove(HOLDS_BACK_LATE)) return undefined;
    const { edges } = this.here;
    for (let at = 0; at < edges.length; at++) {
      const edge = edges[at];
      if (edge?.action === action) return (edge.enabled ?? this.isEnabled(edge)) ? edge : undefined;
    }
    return undefined;
  }

  take(edge: Edge): void {
    edge.to ??= this.follow(edge);
    this.trail.push(this.here);
    this.here = edge.to;
  }

  holds(condition: number): boolean {
    this.here.truths ??= [];
    this.here.truths[condition] ??= this.cursor().holds(condition);
    return this.here.truths[condition];
  }

  /** Whether the goal is false after each of the current run's steps from `start` to `end`, and owed at the end. */
  owes({ after, condition }: GoalClause, start: number, end: number): boolean {
    const { here } = this;
    let isTriggered = after === undefined;
    let step = end;
    for (; step >= 0 && (step >= start || !isTriggered); step--) {
      this.here = this.trail[step] ?? here;
      if (this.holds(condition)) break;
      isTriggered ||= after !== undefined && this.holds(after);
    }
    this.here = here;
    return step < start && isTriggered;
  }

  /** The mask must not change afterwards. */
  holdsAll(conditions: Int32Array): boolean {
    const { here } = this;
    if (here.cleared === conditions || here.clearedBefore === conditions) return true;
    if (!this.cursor().holdsAll(conditions)) return false;
    here.clearedBefore = here.cleared;
    here.cleared = conditions;
    return true;
  }

  private follow({ candidate }: Edge): Node {
    const cursor = this.cursor();
    const { state, machine } = cursor;
    const { changes } = machine.transition(candidate, cursor.extendedState);
    for (let at = 0; at < changes.length; at += 2) {
      const slot = changes[at] ?? 0;
      const before = state[slot] ?? 0;
      const after = machine.slots.after(slot, before, changes[at + 1] ?? 0);
      this.states.packing.flip(this.key, 0, slot, before ^ after);
      cursor.set(slot, after);
    }
    this.cursorAt = this.intern();
    return this.cursorAt;
  }

  /** The node where the cursor and its key stand. */
  private intern(): Node {
    const { position, nodes } = this;
    const index = this.states.insert(this.key);
    const known = index < nodes.length && nodes[index];
    if (known) return known;
    const count = position.gatherCandidates(this.allRules);
    const edges = new Array<Edge>(count);
    for (let at = 0; at < count; at++) {
      const candidate = position.candidates[at];
      if (!candidate) continue;
      const { action } = candidate;
      edges[at] = { action, candidate, paceBit: action.paceBit, enabled: undefined, to: undefined };
    }
    const node = { index, edges, cleared: undefined, clearedBefore: undefined, truths: undefined };
    nodes.push(node);
    this.edgeCount += count;
    return node;
  }
}
