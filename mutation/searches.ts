/** What may kill a mutant: a search's verdict or witness, and nothing else. No snapshot, replay or unit test runs. */
import { deepStrictEqual } from "node:assert";
import { FINDINGS, interrupt, KNOWN_BUGS, type Rediscovery, reaper, withoutItsFix } from "../properties/catalogue.ts";
import { expectedCells, expectedStates } from "../properties/expected-verdicts/index.ts";
import { clustersOf, type Scenario } from "../properties/scenario.ts";
import { CLUSTER_VARIANTS } from "../properties/scenarios/cluster-variants.ts";
import { SCENARIOS } from "../properties/scenarios/index.ts";
import { BUILT_IN, scenarioNamed } from "../properties/suite/suite.ts";
import { checkScenario, type ScenarioCheck } from "../run/check-scenario.ts";
import type { ScenarioResult } from "../run/search.ts";
import { clausesOf, type Proof } from "./proof.ts";

export interface Search {
  readonly name: string;
  /** Throws if the search ends otherwise than it does on the true model. */
  run(): void;
}

// Searches that should find nothing are cut short. Those that should find something keep the default effort, so that
// a mutant is not killed by bad luck.
const RUNS = 250;
const FEWER_RUNS = 60;

export function searches(proofs: readonly Proof[]): Search[] {
  return [
    ...[...SCENARIOS, ...CLUSTER_VARIANTS].flatMap(onPatched),
    ...[...KNOWN_BUGS, ...FINDINGS].map(rediscovery),
    ...expectedCells().map(({ name, check, verdict }) => ({
      name,
      run: () =>
        expectVerdict(
          { ...check, invariants: [check.invariant], ...(verdict === "not-found" && { runs: RUNS }) },
          verdict,
        ),
    })),
    ...expectedStates().map(({ name, check, reached }) => ({
      name,
      run: () => {
        const witnesses = checkScenario(check).witnesses.filter((witness) => witness.reached);
        deepStrictEqual(
          witnesses.map((witness) => witness.name),
          reached,
        );
      },
    })),
    ...proofs.map(({ clauses, ...check }) => ({
      name: `${check.spark}: ${check.scenario}`,
      run: () => {
        const violated = clausesOf(checkScenario({ ...check, runs: FEWER_RUNS }), "violated");
        expectNone(violated.filter((clause) => clauses.includes(clause)));
      },
    })),
  ];
}

function onPatched(scenario: Scenario): Search[] {
  return clustersOf(scenario).map((cluster, index) => ({
    name: `patched: ${scenario.name} on ${cluster}`,
    run: () => {
      const check = { spark: "patched", cluster, scenario, conf: { ...interrupt, ...reaper } };
      const result = checkScenario({ ...check, runs: index === 0 ? RUNS : FEWER_RUNS });
      expectNone(clausesOf(result, "violated"));
      if (unreached(result).length === 0) return;
      const longer = unreached(checkScenario({ ...check, invariants: ["no-wait-cycle"] }));
      expectNone(unreached(result).filter((witness) => longer.includes(witness)));
    },
  }));
}

function rediscovery(bug: Rediscovery): Search {
  return {
    name: `without ${bug.fix}`,
    run: () => {
      expectVerdict(withoutItsFix(bug), "violated");
      // The search of `patched` has other settings, and too few runs for a wide scenario.
      const { randomOnly, executors, cores = 1 } = scenarioNamed(BUILT_IN, bug.scenario);
      const isWide = randomOnly || executors * cores >= 4;
      if (!bug.conf && !isWide) return;
      expectVerdict({ ...withoutItsFix(bug), withoutFixes: [], runs: isWide ? 4 * RUNS : RUNS }, "not-found");
    },
  };
}

function unreached({ witnesses }: ScenarioResult): string[] {
  return witnesses.filter(({ reached }) => !reached).map(({ name }) => name);
}

function expectVerdict(check: ScenarioCheck, expected: string): void {
  deepStrictEqual(
    checkScenario(check).rows.map(({ verdict }) => verdict),
    [expected],
  );
}

function expectNone(names: readonly string[]): void {
  deepStrictEqual(names, []);
}
