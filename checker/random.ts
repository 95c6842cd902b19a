import type fc from "fast-check";
import { type Claim, ConditionTable } from "./condition-table.ts";
import { Cursor } from "./cursor.ts";
import { Exploration } from "./exhaustive/exploration.ts";
import { type Trace, violationOf } from "./fairness.ts";
import { Machine } from "./machine.ts";
import type { Schedule } from "./random/command.ts";
import { type Finding, RandomSearch } from "./random/random-search.ts";
import type { Questions, SearchResult, Supervision } from "./result.ts";
import { shrink } from "./shrink.ts";
import type { System } from "./system.ts";
import { Watchdog } from "./watchdog.ts";

export const DEFAULT_RUNS = 2000;

/** Shrinking keeps a run's story, and the first one found may be a long one: so a few more runs get their chance. */
const CANDIDATES = 6;
const SHALLOW_STATES = 1500;
const ATTEMPTS_BETWEEN_CHECKS = 4;
const GRACE_MS = 2000;

export interface RandomOptions<World> extends Supervision {
  readonly seed: number;
  readonly runs: number;
  /** The commands of each run. The first must draw its priorities. */
  readonly schedules: fc.Arbitrary<Schedule<World>>;
  /** Whether some runs begin where few have been. Default: true. */
  readonly guided?: boolean;
  /** For the caches. The default is a quarter of the machine's memory, and at most 4 GiB. */
  readonly maxMemoryBytes?: number;
  /**
   * - `quick`: deletes steps from the first violating run.
   * - `thorough`: does so for several, and lets fast-check shrink the commands of one first.
   * - `full`, the default: also takes a shortest trace from a short breadth-first search, if that has one.
   */
  readonly shrinking?: "quick" | "thorough" | "full";
}

/** Plays random schedules. An invariant's verdict and trace depend on the system, the seed and the runs alone. */
export function searchRandom<World>(
  system: System<World>,
  questions: Questions<World>,
  options: RandomOptions<World>,
): SearchResult {
  const conditionTable = new ConditionTable(questions);
  return searchMachine(new Machine(system, conditionTable.conditions), conditionTable, options);
}

/** The same, on caches that may be warm. */
export function searchMachine<World>(
  machine: Machine<World>,
  conditionTable: ConditionTable<World>,
  options: RandomOptions<World>,
): SearchResult {
  const { shrinking = "full" } = options;
  const watchdog = new Watchdog(options, options.maxMemoryBytes);
  const search = new RandomSearch(machine, conditionTable, {
    ...options,
    candidates: shrinking === "quick" ? 1 : CANDIDATES,
  });
  search.run(options.runs, watchdog);

  const untaken = machine.untakenKinds();
  const { steps } = search.simulation;
  const cursor = new Cursor(machine);
  const shallow = shallowTraces(machine, shrinking === "full" ? [...search.findings.keys()] : []);
  const hasRoom = shrinkingBounds(machine, watchdog);
  const shortest = (claim: Claim, findings: readonly Finding[]): Trace | undefined =>
    [
      shrinking !== "quick" && hasRoom() && search.shrinkCommands(claim, findings),
      ...findings.map(({ trace }) => trace),
    ]
      .flatMap((trace) => (trace ? shrink(cursor, claim, trace, hasRoom) : []))
      .sort((one, other) => one.actions.length - other.actions.length)[0];
  return {
    invariants: conditionTable.claims.map((claim) => {
      const { name } = claim;
      const trace = shallow.get(claim) ?? shortest(claim, search.findings.get(claim) ?? []);
      if (trace)
        return {
          name,
          verdict: "violated",
          violation: violationOf(cursor, trace),
          foundInRun: search.findings.get(claim)?.[0]?.run,
        };
      return { name, verdict: watchdog.stoppedBy === "memory" ? "incomplete" : "not-found" };
    }),
    witnesses: conditionTable.targets.map((target) => ({ name: target.name, reached: !search.unreached.has(target) })),
    untaken,
    runs: search.runs,
    steps,
    ...(watchdog.stoppedBy && { stoppedBy: watchdog.stoppedBy }),
  };
}

/** Shrinking may go a little past the search's bounds, so that what was found at the last moment is still readable. */
function shrinkingBounds(machine: Machine, search: Watchdog): () => boolean {
  const memory = new Watchdog({}, 2 * search.maxMemoryBytes);
  let deadline = Number.POSITIVE_INFINITY;
  let attempts = 0;
  return () => {
    if (attempts++ % ATTEMPTS_BETWEEN_CHECKS === 0) {
      memory.allowsBytes(machine.bytes);
      if (search.isOutOfTime()) deadline = Math.min(deadline, performance.now() + GRACE_MS);
    }
    return memory.stoppedBy === undefined && performance.now() < deadline;
  };
}

/** A shortest trace for each claim that breaks near the initial state. Deleting steps cannot find a different story. */
function shallowTraces(machine: Machine, claims: readonly Claim[]): Map<Claim, Trace> {
  if (claims.length === 0) return new Map();
  const watchdog = new Watchdog({});
  const exploration = new Exploration({
    machine,
    claims,
    targets: [],
    renamings: [],
    maxStates: SHALLOW_STATES,
    watchdog,
  });
  exploration.run();
  return new Map([...exploration.traces].filter(([, { loopStart }]) => loopStart === undefined));
}
