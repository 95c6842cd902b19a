import { LoopWatch } from "../fairness.ts";
import type { Action, Machine } from "../machine.ts";
import { ANY_PACE, LATE, URGENT, WORK } from "../paces.ts";
import { PriorityScheduler } from "./priority-scheduler.ts";
import { RunProfile } from "./run-profile.ts";
import { VisitedGraph } from "./visited-graph.ts";
import { WeightedScheduler } from "./weighted-scheduler.ts";

/** Steps of a drain before it gives up priorities, which may be unfair, and looks for a loop. */
const PATIENCE = 250;
/** Steps of looking for a loop before a drain gives up, on a system that grows without end. */
const LOOP_SEARCH = 250;
export const TYPICAL_LENGTH = 40;

/** What a run depends on besides its commands. */
export interface RunSetup {
  /** Added to the seed of the commands, so that one list can be played in several ways. */
  readonly variation: number;
  /** Outside events are spread over about this many steps. */
  readonly typicalLength: number;
}

/** The steps from `start` up to `end` went round a loop that is fair, with or without work ending. */
export interface FairLoop {
  readonly start: number;
  readonly end: number;
  readonly assumesWorkEnds: boolean;
}

export type ActionTest = (action: Action) => boolean;

/** The model that commands run against: one run of a system, and the priorities and weights of its threads. */
export class Simulation<World> {
  /** The current run so far. */
  actions: Action[] = [];
  loops: FairLoop[] = [];
  /** In all runs. */
  steps = 0;
  /** Called before a step that no remembered run has taken from this state. */
  onNewStep: ((action: Action) => void) | undefined;
  readonly graph: VisitedGraph;
  readonly priorities: PriorityScheduler;
  readonly weights: WeightedScheduler;
  private readonly machine: Machine<World>;
  private readonly profile = new RunProfile();
  private setup: RunSetup = { variation: 0, typicalLength: TYPICAL_LENGTH };

  constructor(machine: Machine<World>) {
    this.machine = machine;
    this.graph = new VisitedGraph(machine);
    this.priorities = new PriorityScheduler(this.graph, this.profile);
    this.weights = new WeightedScheduler(this.graph, this.profile);
    this.drawPriorities(0);
  }

  /** The current state, as invariants see it. */
  get world(): World {
    return this.machine.worldAt(this.graph.cursor().state);
  }

  /** Call `drawPriorities` before any choice is made. */
  restart(setup: RunSetup = this.setup): void {
    this.actions = [];
    this.loops = [];
    this.setup = setup;
    this.graph.restart();
  }

  /** Draws new priorities and weights. */
  drawPriorities(seed: number): void {
    this.profile.draw(seed + this.setup.variation, this.actions.length, this.setup.typicalLength);
    this.priorities.begin();
    this.weights.begin();
  }

  enabled(test: ActionTest = () => true): Action[] {
    const { graph } = this;
    return graph.actions.slice(0, graph.gather()).filter((action) => test(action) && graph.find(action));
  }

  /** One enabled action that passes the test. It runs no reducer for the others, as `enabled` must. */
  pick(test: ActionTest, choice: number): Action | undefined {
    const place = choice + this.setup.variation;
    return this.graph.choose(ANY_PACE, { test, keepsOrder: true, winner: (_, count) => place % count });
  }

  take(action: Action): void {
    const edge = this.graph.find(action);
    if (!edge) throw new Error(`"${action.name}" is not enabled`);
    if (this.graph.isNew(edge)) this.onNewStep?.(action);
    this.graph.take(edge);
    this.actions.push(action);
    action.taken = true;
    this.steps++;
  }

  /** What the thread of the highest priority would do, unless all that can run are starved. */
  nextByPriority(): Action | undefined {
    return this.priorities.best(this.profile.eagerWork ? URGENT | WORK : URGENT, false);
  }

  /** Any enabled action, drawn by weight. */
  nextByWeight(): Action | undefined {
    return this.draw(ANY_PACE);
  }

  /** The actions that fairness demands, until none is left or they go round a loop. */
  *drain(withWork: boolean): Iterable<Action> {
    const paces = withWork ? URGENT | WORK : URGENT;
    for (let step = 0; step < PATIENCE; step++) {
      const next = this.priorities.best(paces, true) ?? this.draw(LATE);
      if (!next) return;
      yield next;
    }
    yield* this.findLoop(paces, withWork);
  }

  private *findLoop(paces: number, assumesWorkEnds: boolean): Iterable<Action> {
    const { graph } = this;
    const watch = new LoopWatch();
    this.weights.level();
    for (let step = 0; step < LOOP_SEARCH; step++) {
      const next = this.draw(paces | LATE);
      if (!next) return;
      watch.leave(graph.cursor(), next);
      yield next;
      const [length] = watch.fairLoops(graph.cursor(), assumesWorkEnds);
      if (length === undefined) continue;
      const end = this.actions.length;
      this.loops.push({ start: end - length, end, assumesWorkEnds });
      return;
    }
  }

  private draw(paces: number): Action | undefined {
    return this.weights.draw(paces, this.actions.length);
  }
}
