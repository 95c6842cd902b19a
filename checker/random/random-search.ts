import fc from "fast-check";
import type { Claim, ConditionTable, Target } from "../condition-table.ts";
import type { Trace } from "../fairness.ts";
import type { Action, Machine } from "../machine.ts";
import type { Watchdog } from "../watchdog.ts";
import { Retrace, type Schedule } from "./command.ts";
import { Coverage } from "./coverage.ts";
import { Monitor } from "./monitor.ts";
import { type RunSetup, Simulation, TYPICAL_LENGTH } from "./simulation.ts";

const STEPS_BETWEEN_CHECKS = 128;
/** Measuring memory is slow, so it waits until the new steps have grown by this share, or by so many. */
const MEMORY_CHECKS = { share: 1 / 16, mostSteps: 2048 };
const RUNS_FOR_CANDIDATES = 200;
const MAX_COMMAND_SHRINKS = 60;
/** Generating commands costs as much as playing them, so each list is played in variations, more as a search goes on. */
const RUNS_PER_VARIATION = 2000;
const MAX_VARIATIONS = 16;
/** It keeps an endless system from putting outside events off for ever. */
const MAX_TYPICAL_LENGTH = 100;

const ENOUGH = new Error("The search is over");

/** All that it takes to play a run again. */
interface Replayable extends RunSetup {
  /** Which of fast-check's schedules it played. */
  readonly sample: number;
  readonly opening: readonly Action[];
}

export interface Finding {
  readonly run: number;
  readonly setup: Replayable;
  readonly trace: Trace;
}

interface Generation<World> {
  readonly seed: number;
  readonly schedules: fc.Arbitrary<Schedule<World>>;
  readonly guided?: boolean;
  /** How many runs that break a claim are enough. */
  readonly candidates: number;
}

/** Plays fast-check's schedules, and keeps the runs that break a claim. */
export class RandomSearch<World> {
  readonly simulation: Simulation<World>;
  readonly findings = new Map<Claim, Finding[]>();
  readonly unreached: ReadonlySet<Target>;
  runs = 0;
  private readonly machine: Machine<World>;
  private readonly generation: Generation<World>;
  private readonly monitor: Monitor;
  private readonly coverage: Coverage | undefined;
  private readonly asksInvariants: boolean;
  private newSteps = 0;
  private nextMemoryCheck = 0;
  private typicalLength = TYPICAL_LENGTH;
  private open: readonly Claim[];
  private setup: Replayable = { sample: -1, opening: [], variation: 0, typicalLength: TYPICAL_LENGTH };

  constructor(machine: Machine<World>, { claims, targets }: ConditionTable<World>, generation: Generation<World>) {
    this.machine = machine;
    this.generation = generation;
    this.coverage = generation.guided === false ? undefined : new Coverage(generation.seed);
    this.simulation = new Simulation(machine);
    this.monitor = new Monitor(targets, (claim, trace) => {
      this.findings.set(claim, [...(this.findings.get(claim) ?? []), { run: this.runs + 1, setup: this.setup, trace }]);
    });
    this.unreached = this.monitor.unreached;
    this.asksInvariants = claims.length > 0;
    this.open = claims;
  }

  run(runs: number, watchdog: Watchdog): void {
    const { seed, schedules } = this.generation;
    this.simulation.onNewStep = (action) => this.noteNewStep(action, watchdog);
    // One search answers many claims, so the property fails only to tell fast-check to stop.
    const goesOn = fc.property(schedules, (schedule) => {
      const sample = this.setup.sample + 1;
      const variations = Math.min(MAX_VARIATIONS, 2 + Math.floor(this.runs / RUNS_PER_VARIATION));
      for (let variation = 0; variation < variations; variation++) {
        if (!watchdog.allows(this.runs, { runs: this.runs })) throw ENOUGH;
        const opening = this.coverage?.opening(this.runs) ?? [];
        this.setup = { sample, opening, variation, typicalLength: this.typicalLength };
        this.play(schedule, this.setup, this.monitor, this.open);
        if (!this.endRun() || this.runs >= runs) throw ENOUGH;
      }
    });
    const outcome = fc.check(goesOn, { seed, numRuns: runs, unbiased: true, endOnFailure: true });
    this.simulation.onNewStep = undefined;
    if (outcome.failed && outcome.errorInstance !== ENOUGH) throw outcome.errorInstance;
  }

  /** Lets fast-check shrink the commands of the shortest finding. Unlike deleting steps, that can change the story. */
  shrinkCommands(claim: Claim, findings: readonly Finding[]): Trace | undefined {
    const [finding] = findings.toSorted((one, other) => one.trace.actions.length - other.trace.actions.length);
    if (!finding) return undefined;
    const { seed, schedules } = this.generation;
    let shortest = finding.trace;
    const monitor = new Monitor([], (_, trace) => {
      if (trace.actions.length > shortest.actions.length) return;
      shortest = trace;
      throw ENOUGH;
    });
    const isKept = fc.property(fc.limitShrink(schedules, MAX_COMMAND_SHRINKS), (schedule) =>
      this.play(schedule, finding.setup, monitor, [claim]),
    );
    const outcome = fc.check(isKept, { seed, path: String(finding.setup.sample), numRuns: 1, unbiased: true });
    if (outcome.failed && outcome.errorInstance !== ENOUGH) throw outcome.errorInstance;
    return shortest === finding.trace ? undefined : shortest;
  }

  private play(schedule: Schedule<World>, setup: Replayable, real: Monitor, claims: readonly Claim[]): void {
    const model = this.simulation;
    model.restart(setup);
    real.begin(model, claims);
    fc.modelRun(() => ({ model, real }), [new Retrace(setup.opening), ...schedule]);
  }

  /** Only new steps take memory, and one run of a large scope has thousands. */
  private noteNewStep(action: Action, watchdog: Watchdog): void {
    const { actions, graph } = this.simulation;
    this.coverage?.note(actions, action, graph);
    if (++this.newSteps % STEPS_BETWEEN_CHECKS === 0) this.checkLimits(watchdog);
  }

  private checkLimits(watchdog: Watchdog): void {
    const { actions, graph } = this.simulation;
    if (this.newSteps >= this.nextMemoryCheck) {
      this.nextMemoryCheck =
        this.newSteps + Math.min(Math.floor(this.newSteps * MEMORY_CHECKS.share), MEMORY_CHECKS.mostSteps);
      if (!watchdog.allowsBytes(this.machine.bytes + graph.bytes)) throw ENOUGH;
    }
    if (actions.length > STEPS_BETWEEN_CHECKS && !watchdog.allows(this.runs, { runs: this.runs })) throw ENOUGH;
  }

  /** Returns whether another run could tell anything new. */
  private endRun(): boolean {
    const { actions } = this.simulation;
    this.runs++;
    this.typicalLength += (Math.min(actions.length, MAX_TYPICAL_LENGTH) - this.typicalLength) / 16;
    for (const [claim, found] of this.findings) {
      const hasEnough =
        found.length >= this.generation.candidates || this.runs - (found[0]?.run ?? 0) >= RUNS_FOR_CANDIDATES;
      if (hasEnough && this.open.includes(claim)) this.open = this.open.filter((other) => other !== claim);
    }
    return this.open.length > 0 || this.unreached.size > 0 || !this.asksInvariants;
  }
}
