import { expect, test } from "vitest";
import { always } from "../index.ts";
import { expectVerdict } from "../report/expect-verdict.ts";
import { checkScenario } from "../run/check-scenario.ts";
import { isDeep } from "../testing/depth.ts";
import { expectedCells, expectedStates } from "./expected-verdicts/index.ts";

for (const { name, check, verdict } of expectedCells()) {
  test(name, () => {
    expectVerdict(check, verdict);
  });
}

const namesReached = (witnesses) => witnesses.filter(({ reached }) => reached).map(({ name }) => name);

for (const { name, check, reached } of expectedStates()) {
  test(name, () => {
    const { witnesses } = checkScenario(check);
    expect(namesReached(witnesses)).toEqual(reached);
  });

  // A short random search can miss a state by luck.
  if (!isDeep || check.engine || reached.length === check.scenario.witnesses.length) continue;
  test(`${name} gain none in a breadth-first search`, () => {
    const { witnesses } = checkScenario({ ...check, engine: "exhaustive", maxStates: 150_000 });
    expect(namesReached(witnesses).filter((state) => !reached.includes(state))).toEqual([]);
  });
}

test("only on 2.4 does a retry's success complete the partition in the stage's earlier attempt", () => {
  const invariant = always("first-attempt-on-its-own", ({ scheduler }) =>
    (scheduler.taskSets["1.0"]?.tasks ?? []).every(({ completedElsewhere }) => !completedElsewhere),
  );
  expectVerdict({ spark: "2.4.8", scenario: "fetch-failure", invariant }, "violated");
  expectVerdict({ spark: "3.0.1", scenario: "fetch-failure", invariant }, "not-found");
});
