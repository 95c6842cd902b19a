import { type Claim, ConditionTable } from "../checker/condition-table.ts";
import { Cursor } from "../checker/cursor.ts";
import { type Trace, violationOf } from "../checker/fairness.ts";
import type { Invariant } from "../checker/invariant.ts";
import { Machine } from "../checker/machine.ts";
import type { SystemUnderTest } from "../checker/random/command.ts";
import { Monitor } from "../checker/random/monitor.ts";
import { Simulation } from "../checker/random/simulation.ts";
import { replay } from "../checker/replay.ts";
import { shrink } from "../checker/shrink.ts";
import type { System } from "../checker/system.ts";
import { InputError } from "../model/input-error.ts";
import { configure, type Deployment } from "../model/releases/configure.ts";
import { buildSystem } from "../model/system.ts";
import type { World } from "../model/world.ts";
import { claimOf, clausesOn } from "../properties/clause.ts";
import type { SparkModel } from "../properties/commands/schedules.ts";
import type { SparkInvariant } from "../properties/invariant.ts";
import type { Scenario } from "../properties/scenario.ts";
import { scopeOf } from "../properties/suite/define-scenario.ts";
import { guardInvariant, guardScenario } from "../properties/suite/guards.ts";
import { BUILT_IN, invariantNamed, scenarioNamed } from "../properties/suite/suite.ts";
import { deploymentFor, obstacle } from "./selection.ts";

export interface ModelOptions extends Deployment {
  /** The name of a built-in scenario, your own, or one from `workloads()`. */
  readonly scenario: string | Scenario;
  /** Names of built-in invariants, or your own. Default: every built-in one that applies. */
  readonly invariants?: readonly (string | SparkInvariant)[];
}

/**
 * The setup that `fc.modelRun` takes. Its `model` is Spark's reducers, and its `real` throws when a run breaks an
 * invariant. Each call starts a new run and keeps the caches, so make it once for a fixed scenario.
 */
export function modelSetup(options: ModelOptions): () => { model: SparkModel; real: SystemUnderTest<World> } {
  const { scenario: given, invariants: asked, ...deployment } = options;
  const scenario = typeof given === "string" ? scenarioNamed(BUILT_IN, given) : guardScenario(given);
  const config = configure(deploymentFor(scenario, deployment));
  const reason = obstacle(scenario, deployment);
  if (reason)
    throw new InputError(`the scenario ${scenario.name} does not apply to Spark ${deployment.spark}: ${reason}`);
  const invariants =
    asked?.map((each) => (typeof each === "string" ? invariantNamed(BUILT_IN, each) : guardInvariant(each))) ??
    BUILT_IN.invariants.filter(({ appliesTo }) => appliesTo?.(scenario) ?? true);
  const clauses = invariants.flatMap((invariant) =>
    clausesOn(invariant, config.cluster).map(({ name }) => claimOf(invariant, name)),
  );

  const system = buildSystem(scopeOf(scenario), config);
  const { claims, conditions } = new ConditionTable({ invariants: clauses });
  const machine = new Machine(system, conditions);
  const model = new Simulation(machine);
  const real = new Monitor([], (claim, trace) => {
    throw new Error(account(system, new Cursor(machine), claim, clauses[claims.indexOf(claim)], trace));
  });
  return () => {
    model.restart();
    model.drawPriorities(0);
    real.begin(model, claims);
    return { model, real };
  };
}

function account(
  system: System<World>,
  cursor: Cursor,
  claim: Claim,
  clause: Invariant<World> | undefined,
  trace: Trace,
): string {
  const violation = violationOf(cursor, shrink(cursor, claim, trace));
  const explanation = clause && replay(system, clause, violation).explanation;
  const steps = violation.actions.map((sentence, index) => `${String(index + 1).padStart(4)}  ${sentence}`);
  const loop =
    violation.loopStart === undefined ? [] : [`The steps from ${violation.loopStart + 1} on repeat for ever.`];
  return [`${claim.name} is violated`, ...steps, ...loop, ...(explanation ? [explanation] : [])].join("\n");
}
