import type { State } from "../cache/slots.ts";
import { StateSet } from "../cache/state-set.ts";
import { Digraph } from "../collections/digraph.ts";
import { IntList } from "../collections/int-list.ts";
import type { GoalClause } from "../condition-table.ts";
import { Cursor } from "../cursor.ts";
import { isOwed, type Trace } from "../fairness.ts";
import type { Action } from "../machine.ts";
import type { MayContinue } from "./leads-to.ts";
import type { StateGraph } from "./state-graph.ts";

/** The states in which a goal is owed. */
export interface Region {
  includes(cursor: Cursor): boolean;
  /** A run that owes the goal at its end, `state`, which is in the orbit that the graph stores at `origin`. */
  pathTo(origin: number, state: State): Action[];
}

/**
 * Looks for a weakly fair cycle that misses a goal, among suspects: stored states that lie on some cycle. Fairness is
 * about named actions, so it works on whole orbits.
 */
export class FairCycleSearch {
  private readonly graph: StateGraph;
  private readonly goal: GoalClause;
  private readonly region: Region;
  private readonly cursor: Cursor;
  private readonly states: StateSet;
  /** For each state here, the index of its orbit in the graph. */
  private readonly origins = new IntList();
  private readonly moves = new Digraph();
  private readonly edgeActions = new IntList();

  constructor(graph: StateGraph, goal: GoalClause, region: Region) {
    this.region = region;
    this.graph = graph;
    this.goal = goal;
    this.cursor = new Cursor(graph.orbit.cursor.machine);
    this.states = new StateSet(this.cursor.state.length);
  }

  /** Suspects come in the order they were found. Gives up, with no trace, when `allows` refuses the bytes in use. */
  find(suspects: Int32Array, allows: MayContinue): Trace | undefined {
    const goesOn = (done: number): boolean =>
      allows(done, this.states.bytes + 2 * this.moves.bytes + this.origins.items.byteLength);
    for (const [done, suspect] of suspects.entries()) {
      if (!goesOn(done)) return undefined;
      this.admit(suspect);
    }
    for (let node = 0; node < this.states.size; node++) {
      if (!goesOn(node)) return undefined;
      this.link(node);
    }

    const components = this.moves.cyclicComponents(() => true).map((nodes) => nodes.sort((one, other) => one - other));
    const fair = components.sort(([one = 0], [other = 0]) => one - other).find((nodes) => this.isFair(new Set(nodes)));
    const entry = fair?.[0];
    if (entry === undefined) return undefined;
    const prefix = this.region.pathTo(this.origins.at(entry), this.states.at(entry));
    return { actions: [...prefix, ...this.tour(entry, new Set(fair))], loopStart: prefix.length };
  }

  private admit(suspect: number): void {
    for (const state of this.graph.imagesOf(this.graph.states.at(suspect))) {
      this.cursor.restore(state);
      if (this.region.includes(this.cursor) && this.states.add(state)) this.origins.push(suspect);
    }
  }

  private link(node: number): void {
    const { cursor } = this;
    const state = this.states.at(node);
    this.moves.addNode();
    cursor.restore(state);
    for (const transition of cursor.enabled()) {
      cursor.take(transition);
      this.moves.targets.push(this.states.indexOf(cursor.state));
      this.edgeActions.push(transition.action.id);
      cursor.restore(state);
    }
  }

  /** A component has a fair cycle exactly when the tour of all its edges is fair. */
  private isFair(component: ReadonlySet<number>): boolean {
    const [first = 0] = component;
    let neglected = this.owedAt(first);
    for (const node of component) {
      const enabled = this.owedAt(node);
      const inner = this.moves.edgesOf(node).filter((edge) => component.has(this.moves.targets.at(edge)));
      const taken = inner.flatMap((edge) => this.actionOn(edge));
      neglected = neglected.filter((action) => enabled.includes(action) && !taken.includes(action));
      if (neglected.length === 0) return true;
    }
    return false;
  }

  /** A short fair cycle: takes or disables, in turn, each action owed at the entry, then returns there. */
  private tour(entry: number, component: ReadonlySet<number>): Action[] {
    const { targets } = this.moves;
    const settles = (edge: number, action: Action): boolean =>
      this.edgeActions.at(edge) === action.id || !this.owedAt(targets.at(edge)).includes(action);
    const edges: number[] = [];
    let here = entry;
    const walk = (arrives: (edge: number) => boolean): void => {
      for (const edge of this.shortestPath(here, component, arrives)) {
        edges.push(edge);
        here = targets.at(edge);
      }
    };
    for (const action of this.owedAt(entry)) {
      if (!edges.some((edge) => settles(edge, action))) walk((edge) => settles(edge, action));
    }
    if (here !== entry || edges.length === 0) walk((edge) => targets.at(edge) === entry);
    return edges.flatMap((edge) => this.actionOn(edge));
  }

  private shortestPath(start: number, component: ReadonlySet<number>, arrives: (edge: number) => boolean): number[] {
    const cameBy = new Map<number, { edge: number; from: number } | undefined>([[start, undefined]]);
    for (const node of cameBy.keys()) {
      for (const edge of this.moves.edgesOf(node)) {
        const target = this.moves.targets.at(edge);
        if (!component.has(target)) continue;
        if (arrives(edge)) {
          const path = [edge];
          for (let step = cameBy.get(node); step; step = cameBy.get(step.from)) path.push(step.edge);
          return path.reverse();
        }
        if (!cameBy.has(target)) cameBy.set(target, { edge, from: node });
      }
    }
    throw new Error("A fair component has no fair tour");
  }

  private owedAt(node: number): Action[] {
    const enabled = this.moves.edgesOf(node).flatMap((edge) => this.actionOn(edge));
    return enabled.filter((action) => isOwed(action, this.goal.assumesWorkEnds));
  }

  private actionOn(edge: number): Action | [] {
    return this.cursor.machine.actions[this.edgeActions.at(edge)] ?? [];
  }
}
