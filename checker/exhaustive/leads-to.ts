import type { State } from "../cache/slots.ts";
import { StateSet } from "../cache/state-set.ts";
import type { Digraph } from "../collections/digraph.ts";
import { IntList } from "../collections/int-list.ts";
import type { GoalClause } from "../condition-table.ts";
import { Cursor } from "../cursor.ts";
import type { Trace } from "../fairness.ts";
import type { Action } from "../machine.ts";
import type { Region } from "./fair-cycle.ts";
import type { StateGraph } from "./state-graph.ts";

/** Says whether a search may go on, given how many states it has handled and the bytes that it holds. */
export type MayContinue = (done: number, bytes: number) => boolean;

/** Finds where a goal with an `after` condition is owed: from each trigger, onwards for as long as the goal is false. */
export class LeadsToSearch {
  private readonly graph: StateGraph;
  private readonly goal: GoalClause;
  /** Stored states whose orbit has a trigger, in the order they were found. */
  private readonly triggers = new IntList();

  constructor(graph: StateGraph, goal: GoalClause) {
    this.graph = graph;
    this.goal = goal;
  }

  get bytes(): number {
    return this.triggers.items.byteLength;
  }

  /** Call it on the visited state, in the order of expansion. Returns whether its orbit has a trigger. */
  note(index: number): boolean {
    const hasTrigger = this.graph.orbit.cursors.some((cursor) => isTrigger(cursor, this.goal));
    if (hasTrigger) this.triggers.push(index);
    return hasTrigger;
  }

  /**
   * Marks the expanded states in whose orbit the goal may be owed, and says whether one of them is stuck. It is cheap,
   * and marks too many only where a condition names one process.
   */
  estimate(edges: Digraph, allows: MayContinue): { owed: Uint8Array; isStuck: boolean } {
    const { graph, goal } = this;
    const owed = new Uint8Array(edges.size);
    const queued = new Uint8Array(edges.size);
    const queue = new IntList();
    const enqueue = (node: number): void => {
      if (queued[node] !== 0) return;
      queued[node] = 1;
      queue.push(node);
    };
    let isStuck = false;
    for (let at = 0; at < this.triggers.length; at++) enqueue(this.triggers.at(at));
    for (let at = 0; at < queue.length && allows(at, queue.items.byteLength); at++) {
      const node = queue.at(at);
      graph.orbit.visit(node);
      if (graph.orbit.cursors.every((cursor) => cursor.holds(goal.condition))) continue;
      owed[node] = 1;
      isStuck ||= graph.orbit.cursor.isStuck(goal.assumesWorkEnds);
      for (let edge = edges.firstEdge(node); edge < edges.firstEdge(node + 1); edge++) enqueue(edges.targets.at(edge));
    }
    return { owed, isStuck };
  }

  /** The exact answer, on states with their real names. */
  follow(allows: MayContinue): OwedStates {
    return new OwedStates(this.graph, this.goal, this.triggers, allows);
  }
}

function isTrigger(cursor: Cursor, { after, condition }: GoalClause): boolean {
  return after !== undefined && cursor.holds(after) && !cursor.holds(condition);
}

/** The stored states in which a goal is owed, each with a shortest run that owes it there. */
class OwedStates implements Region {
  /** A shortest run that gets stuck while the goal is owed. With one, the set is left unfinished. */
  readonly stuck: Trace | undefined;
  private readonly graph: StateGraph;
  private readonly goal: GoalClause;
  private readonly cursor: Cursor;
  private readonly states: StateSet;
  /** For each state: the one before it, or for a trigger the complement of its orbit's index in the graph. */
  private readonly parents = new IntList();
  private readonly actionIds = new IntList();

  constructor(graph: StateGraph, goal: GoalClause, triggers: IntList, allows: MayContinue) {
    this.graph = graph;
    this.goal = goal;
    this.cursor = new Cursor(graph.orbit.cursor.machine);
    this.states = new StateSet(this.cursor.state.length);
    this.stuck = this.search(triggers, allows);
  }

  includes(cursor: Cursor): boolean {
    return this.states.indexOf(cursor.state) >= 0;
  }

  pathTo(_origin: number, state: State): Action[] {
    const sinceTrigger: Action[] = [];
    let node = this.states.indexOf(state);
    for (; this.parents.at(node) >= 0; node = this.parents.at(node)) {
      const action = this.cursor.machine.actions[this.actionIds.at(node)];
      if (action) sinceTrigger.push(action);
    }
    return [...this.graph.pathTo(~this.parents.at(node), this.states.at(node)), ...sinceTrigger.reverse()];
  }

  /** Breadth first by the length of the whole run, so a trigger joins at its own depth. */
  private search(triggers: IntList, allows: MayContinue): Trace | undefined {
    const { cursor, states } = this;
    for (let depth = 0, joined = 0, node = 0; joined < triggers.length || node < states.size; depth++) {
      for (; joined < triggers.length && this.graph.depthOf(triggers.at(joined)) <= depth; joined++) {
        this.addTriggers(triggers.at(joined));
      }
      for (const end = states.size; node < end; node++) {
        if (!allows(node, states.bytes + 2 * this.parents.items.byteLength)) return undefined;
        const state = states.at(node);
        cursor.restore(state);
        if (cursor.isStuck(this.goal.assumesWorkEnds)) return { actions: this.pathTo(node, state) };
        for (const transition of cursor.enabled()) {
          cursor.restore(state);
          cursor.take(transition);
          if (!cursor.holds(this.goal.condition) && this.graph.has(cursor.state)) this.add(node, transition.action.id);
        }
      }
    }
    return undefined;
  }

  private addTriggers(origin: number): void {
    for (const state of this.graph.imagesOf(this.graph.states.at(origin))) {
      this.cursor.restore(state);
      if (isTrigger(this.cursor, this.goal)) this.add(~origin, -1);
    }
  }

  private add(parent: number, actionId: number): void {
    if (!this.states.add(this.cursor.state)) return;
    this.parents.push(parent);
    this.actionIds.push(actionId);
  }
}
