/** The model's rules and built-in clauses get views of its parts. One that kept a view would give stale answers. */
import { describe, expect, test } from "vitest";
import { Cursor } from "../checker/cursor.ts";
import { Machine } from "../checker/machine.ts";
import { RandomSource } from "../checker/random/random-source.ts";
import { CLUSTERS } from "../model/releases/config.ts";
import { configure } from "../model/releases/configure.ts";
import { buildSystem } from "../model/system.ts";
import { deploymentFor, selectTargets } from "../run/selection.ts";
import { clausesOn } from "./clause.ts";
import { scopeOf } from "./suite/define-scenario.ts";
import { BUILT_IN, invariantNamed, scenarioNamed } from "./suite/suite.ts";

const WALKS = 2;
const STEPS = 60;

function cursorsOn({ scenario: name, deployment, invariants }) {
  const scenario = scenarioNamed(BUILT_IN, name);
  const conditions = invariants
    .flatMap((invariant) => clausesOn(invariantNamed(BUILT_IN, invariant), deployment.cluster))
    .flatMap(({ always, eventually }) => always ?? eventually);
  return [true, false].map((keepsViews) => {
    const system = buildSystem(scopeOf(scenario), configure(deploymentFor(scenario, deployment)));
    for (const part of system.parts) part.byField &&= keepsViews;
    return new Cursor(new Machine(system, conditions));
  });
}

const keysOf = (transitions) => transitions.map(({ action }) => action.key);
const truthsAt = (cursor) => cursor.machine.conditions.map((_, condition) => cursor.holds(condition)).join();
function uncachedTruthsAt(cursor) {
  const world = cursor.world();
  return cursor.machine.conditions.map((condition) => condition.holds(world)).join();
}
const contentsAt = ({ machine, state }) =>
  JSON.stringify([...state].map((value, slot) => machine.slots.content(slot, value)));

describe.each(CLUSTERS)("on %s", (cluster) => {
  test("caching by field, entry and subject changes no move, no state and no clause's answer", () => {
    const { targets } = selectTargets(BUILT_IN, { deployments: [{ spark: "3.5.5", cluster }] });
    const random = new RandomSource();
    let steps = 0;
    for (const target of targets) {
      const [byField, whole] = cursorsOn(target);
      for (let walk = 0; walk < WALKS; walk++) {
        for (const cursor of [byField, whole]) cursor.restore();
        for (let step = 0; step < STEPS; step++, steps++) {
          const [ours, theirs] = [byField.enabled(), whole.enabled()];
          const expected = [keysOf(theirs), uncachedTruthsAt(whole)];
          expect([keysOf(ours), truthsAt(byField)], target.scenario).toEqual(expected);
          if (ours.length === 0) break;
          const choice = random.below(ours.length);
          byField.take(ours[choice]);
          whole.take(theirs[choice]);
        }
        expect(contentsAt(byField), target.scenario).toBe(contentsAt(whole));
      }
    }
    expect(steps).toBeGreaterThan(1000);
  });
});
