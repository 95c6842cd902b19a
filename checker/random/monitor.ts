import { type Claim, maskOf, type Target, watchMask } from "../condition-table.ts";
import type { Trace } from "../fairness.ts";
import type { Action } from "../machine.ts";
import type { SystemUnderTest } from "./command.ts";
import type { FairLoop, Simulation } from "./simulation.ts";

type Model = Simulation<unknown>;

/** Judges each state of a run. It never steers, or one invariant's verdict would depend on the others. */
export class Monitor implements SystemUnderTest<unknown> {
  readonly unreached: Set<Target>;
  private readonly report: (claim: Claim, trace: Trace) => void;
  /** The claims that this run has not broken yet. */
  private watched: readonly Claim[] = [];
  /** Masks of conditions: to test in every state, where nothing more must happen, and where only work could. */
  private mask: Int32Array = new Int32Array();
  private goals: Int32Array = new Int32Array();
  private goalsDespiteWork: Int32Array = new Int32Array();

  constructor(targets: readonly Target[], report: (claim: Claim, trace: Trace) => void) {
    this.unreached = new Set(targets);
    this.report = report;
  }

  /** Call it on a model that has just restarted. */
  begin(model: Model, claims: readonly Claim[]): void {
    if (claims !== this.watched) this.watch(claims);
    this.verify(model);
  }

  /** A run could stay for good wherever its next move need not happen. */
  perform({ pace }: Action, model: Model): void {
    if (pace === "work" || pace === "outside") this.judgeRest(model);
  }

  verify({ graph, actions }: Model): void {
    if (graph.holdsAll(this.mask)) return;
    for (const target of this.unreached) if (!graph.holds(target.unreached)) this.unreached.delete(target);
    const broken = this.watched.filter(({ always }) => always !== undefined && !graph.holds(always));
    this.record(broken, { actions: [...actions] });
  }

  finish(model: Model): void {
    this.judgeRest(model);
    for (const loop of model.loops) this.judgeLoop(model, loop);
  }

  private judgeRest({ graph, actions }: Model): void {
    if (!graph.isStuck(false)) return;
    const isOver = graph.isStuck(true);
    if (graph.holdsAll(isOver ? this.goals : this.goalsDespiteWork)) return;
    const broken = this.watched.filter(
      ({ goal }) => goal && (isOver || !goal.assumesWorkEnds) && graph.owes(goal, actions.length, actions.length),
    );
    if (broken.length > 0) this.record(broken, { actions: [...actions] });
  }

  private judgeLoop({ graph, actions }: Model, { start, end, assumesWorkEnds }: FairLoop): void {
    const broken = this.watched.filter(
      ({ goal }) => goal && (assumesWorkEnds || !goal.assumesWorkEnds) && graph.owes(goal, start, end),
    );
    if (broken.length > 0) this.record(broken, { actions: actions.slice(0, end), loopStart: start });
  }

  private record(broken: readonly Claim[], trace: Trace): void {
    this.watch(this.watched.filter((claim) => !broken.includes(claim)));
    for (const claim of broken) this.report(claim, trace);
  }

  private watch(claims: readonly Claim[]): void {
    this.watched = claims;
    this.mask = watchMask(claims, this.unreached);
    const goals = claims.flatMap(({ goal }) => goal ?? []);
    this.goals = maskOf(goals.map(({ condition }) => condition));
    this.goalsDespiteWork = maskOf(
      goals.flatMap(({ condition, assumesWorkEnds }) => (assumesWorkEnds ? [] : condition)),
    );
  }
}
