import { Digraph } from "../collections/digraph.ts";
import { type Claim, type GoalClause, type Target, watchMask } from "../condition-table.ts";
import { brokenClause, type Trace } from "../fairness.ts";
import type { Machine } from "../machine.ts";
import type { Watchdog } from "../watchdog.ts";
import { FairCycleSearch, type Region } from "./fair-cycle.ts";
import { LeadsToSearch, type MayContinue } from "./leads-to.ts";
import { StateGraph } from "./state-graph.ts";
import type { Renaming } from "./symmetry.ts";
import { UneventfulStates } from "./uneventful-states.ts";

const STATES_BETWEEN_CHECKS = 256;
/** Both grow with the search, since a state costs less time and memory once the caches are warm. */
const BETWEEN_CHECKS: Stretch = { least: STATES_BETWEEN_CHECKS, share: 1 / 64, most: 2304 };
const BATCH: Stretch = { least: 16, share: 1 / 32, most: 512 };
/** Goals with a trigger are judged over the whole graph, so only each time that it has grown this many times. */
const GROWTH_BETWEEN_REVIEWS = 4;

/** A number of states: a few, plus a share of those so far, up to a limit. */
interface Stretch {
  readonly least: number;
  readonly share: number;
  readonly most: number;
}

function endOf({ least, share, most }: Stretch, start: number): number {
  return start + Math.min(least + Math.floor(start * share), most);
}

export interface ExplorationSetup {
  readonly machine: Machine;
  readonly claims: readonly Claim[];
  readonly targets: readonly Target[];
  readonly renamings: readonly Renaming[];
  readonly maxStates: number;
  readonly watchdog: Watchdog;
}

/**
 * - `exhausted`: every state was visited. `answered`: no question was left open.
 * - `max-states`, `stopped`: a bound was reached; for `stopped`, the watchdog knows which.
 */
export type Ending = "exhausted" | "answered" | "max-states" | "stopped";

/** One breadth-first pass over a system's states. */
export class Exploration {
  readonly graph: StateGraph;
  readonly traces = new Map<Claim, Trace>();
  readonly unreached: Set<Target>;
  depth = 0;
  private readonly setup: ExplorationSetup;
  /** Kept only while some goal is open. */
  private readonly edges = new Digraph();
  private open: readonly Claim[];
  private triggered: { readonly claim: Claim; readonly search: LeadsToSearch }[];
  private seeksGoals: boolean;
  private mask: Int32Array;
  /** The states in whose orbit all that is watched holds, and nothing is triggered. */
  private readonly uneventful: UneventfulStates;
  /** The first state that is deeper than the one being visited. */
  private nextLevel = 1;
  private nextReview = STATES_BETWEEN_CHECKS;

  constructor(setup: ExplorationSetup) {
    this.setup = setup;
    this.graph = new StateGraph(setup.machine, setup.renamings);
    this.uneventful = new UneventfulStates(this.graph.orbit, this.graph.states.packing);
    this.open = setup.claims;
    this.triggered = setup.claims.flatMap((claim) =>
      claim.goal?.after === undefined ? [] : { claim, search: new LeadsToSearch(this.graph, claim.goal) },
    );
    this.unreached = new Set(setup.targets);
    this.seeksGoals = setup.claims.some(({ goal }) => goal);
    this.mask = watchMask(this.open, this.unreached);
  }

  run(): Ending {
    const ending = this.explore();
    if (ending !== "exhausted" && ending !== "max-states") return ending;
    this.findCycles(this.reviewTriggered(Number.POSITIVE_INFINITY));
    return this.setup.watchdog.stoppedBy ? "stopped" : ending;
  }

  private explore(): Ending {
    const { states } = this.graph;
    for (let index = 0, nextCheck = 0; index < states.size; ) {
      if (index >= nextCheck) {
        if (!this.allows(0, 0)) return "stopped";
        nextCheck = endOf(BETWEEN_CHECKS, index);
      }
      if (index === this.nextLevel && !this.descend()) return "answered";
      const end = Math.min(this.nextLevel, endOf(BATCH, index));
      if (!this.expand(index, end)) return "answered";
      index = end;
      if (states.size > this.setup.maxStates) return "max-states";
    }
    return "exhausted";
  }

  private readonly allows: MayContinue = (done, moreBytes) => {
    const { watchdog, machine } = this.setup;
    if (done % STATES_BETWEEN_CHECKS !== 0) return true;
    const states = this.graph.states.size;
    const triggers = this.triggered.reduce((sum, { search }) => sum + search.bytes, 0);
    const bytes = this.graph.bytes + this.edges.bytes + this.uneventful.bytes + machine.bytes + triggers + moreBytes;
    return watchdog.allowsBytes(bytes) && watchdog.allows(states, { states, depth: this.depth });
  };

  private get hasQuestions(): boolean {
    return this.open.length > 0 || this.unreached.size > 0 || this.setup.claims.length === 0;
  }

  /** Starts the next level, and returns whether the search should go on. */
  private descend(): boolean {
    this.depth++;
    if (this.nextLevel >= this.nextReview) {
      this.nextReview = GROWTH_BETWEEN_REVIEWS * this.nextLevel;
      // A longer trace might yet be beaten by one through the states to come.
      this.reviewTriggered(this.depth);
    }
    this.nextLevel = this.graph.states.size;
    return this.hasQuestions;
  }

  /** Gathers a batch's successors, and stores them together. Returns whether the search should go on. */
  private expand(start: number, end: number): boolean {
    const { graph } = this;
    const { successors } = graph;
    for (let index = start; index < end; index++) {
      successors.gather(index);
      // A goal matters only where a run can stay for good: in a stuck state, or later on a cycle.
      const mayStay = this.seeksGoals && !successors.hasOwedMove;
      if ((mayStay || !this.uneventful.has(successors.key)) && !this.inspect(index, mayStay)) return false;
    }
    graph.store(this.seeksGoals ? this.edges : undefined);
    return true;
  }

  /** Unpacks the state that was expanded last. Returns whether the search should go on. */
  private inspect(index: number, mayStay: boolean): boolean {
    const { orbit, successors } = this.graph;
    orbit.visit(index);
    let isEventful = mayStay;
    for (let at = 0; at < orbit.cursors.length; at++) isEventful ||= orbit.cursors[at]?.holdsAll(this.mask) === false;
    if (isEventful && !this.judge(index)) return false;
    for (let at = 0; at < this.triggered.length; at++) if (this.triggered[at]?.search.note(index)) isEventful = true;
    if (!isEventful) this.uneventful.add(successors.key);
    return true;
  }

  /** Judges the visited state's whole orbit, since a condition may name one process. Returns whether to go on. */
  private judge(index: number): boolean {
    for (const cursor of this.graph.orbit.cursors) {
      for (const target of this.unreached) {
        if (cursor.holds(target.unreached)) continue;
        this.unreached.delete(target);
        this.mask = watchMask(this.open, this.unreached);
      }
      for (const claim of this.open) {
        if (!brokenClause(cursor, claim, claim.goal?.after === undefined)) continue;
        this.close(claim, { actions: this.graph.pathTo(index, cursor.state) });
      }
    }
    return this.hasQuestions;
  }

  private close(claim: Claim, trace: Trace): void {
    this.traces.set(claim, trace);
    this.open = this.open.filter((other) => other !== claim);
    this.triggered = this.triggered.filter((other) => other.claim !== claim);
    this.seeksGoals = this.open.some(({ goal }) => goal);
    this.mask = watchMask(this.open, this.unreached);
  }

  /** Closes the claims that get stuck, within so many steps, while owing their goal. Returns where each may be owed. */
  private reviewTriggered(longest: number): Map<Claim, Uint8Array> {
    const estimates = new Map<Claim, Uint8Array>();
    for (const { claim, search } of this.triggered) {
      const { owed, isStuck } = search.estimate(this.edges, this.allows);
      const trace = isStuck ? search.follow(this.allows).stuck : undefined;
      if (trace && trace.actions.length <= longest) this.close(claim, trace);
      else estimates.set(claim, owed);
    }
    return estimates;
  }

  private findCycles(mayBeOwed: ReadonlyMap<Claim, Uint8Array>): void {
    const { graph, edges } = this;
    if (!this.seeksGoals) return;
    // One pass for all goals settles the usual case, a graph with no cycle at all.
    const onCycle = Int32Array.from(edges.cyclicComponents(() => true).flat()).sort();
    for (const claim of onCycle.length > 0 ? this.open : []) {
      const { goal } = claim;
      if (!goal) continue;
      const missed = mayBeOwed.get(claim) ?? this.missing(goal, onCycle);
      const suspects = Int32Array.from(edges.cyclicComponents((node) => missed[node] === 1).flat()).sort();
      if (suspects.length === 0) continue;
      const trace = new FairCycleSearch(graph, goal, this.whereOwed(claim, goal)).find(suspects, this.allows);
      if (trace) this.close(claim, trace);
    }
  }

  private missing({ condition }: GoalClause, nodes: Int32Array): Uint8Array {
    const missed = new Uint8Array(this.edges.size);
    for (const [done, node] of nodes.entries()) {
      if (!this.allows(done, 0)) break;
      this.graph.orbit.visit(node);
      if (this.graph.orbit.cursors.some((cursor) => !cursor.holds(condition))) missed[node] = 1;
    }
    return missed;
  }

  private whereOwed(claim: Claim, { condition }: GoalClause): Region {
    const { search } = this.triggered.find((other) => other.claim === claim) ?? {};
    if (search) return search.follow(this.allows);
    return { includes: (cursor) => !cursor.holds(condition), pathTo: (at, state) => this.graph.pathTo(at, state) };
  }
}
