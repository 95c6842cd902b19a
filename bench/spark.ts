/**
 * Both engines on the Spark model, beside an earlier build: `patched`, with interrupt and the reaper on, and every
 * invariant that applies. Usage: npm run bench:spark -- [--baseline CHECKOUT] [--rounds N] [--json]
 */
import { parseArgs } from "node:util";
import type { ScenarioCheck } from "../index.ts";
import { withBaseline } from "./baseline.ts";
import { built, measureInChild, median, printMeasurement, ROOT, rounded } from "./measure.ts";

const conf = {
  "spark.job.interruptOnCancel": "true",
  "spark.task.reaper.enabled": "true",
  "spark.task.reaper.killTimeout": "60s",
};

const TRIALS: readonly Pick<ScenarioCheck, "scenario" | "engine">[] = [
  { engine: "random", scenario: "cancel-signal-loss" },
  { engine: "exhaustive", scenario: "fetch-failure" },
  { engine: "random", scenario: "retry-and-crash" },
];

function compare(index: number, baseline: string, rounds: number): Record<string, unknown> {
  // The two sides take turns, so that a busy spell slows both.
  const pairs = Array.from({ length: rounds }, (_, round) => {
    console.error(`${TRIALS[index]?.scenario}: round ${round + 1} of ${rounds}`);
    const on = (checkout: string) => measureInChild(import.meta.filename, String(index), checkout);
    return { before: on(baseline), now: on(ROOT) };
  });
  const typical = (figure: (pair: (typeof pairs)[number]) => number): number => median(pairs.map(figure));
  return {
    ...TRIALS[index],
    statesOrSteps: typical(({ now }) => now.result.states ?? now.result.steps ?? 0),
    baselineStatesOrSteps: typical(({ before }) => before.result.states ?? before.result.steps ?? 0),
    cpuSeconds: rounded(typical(({ now }) => now.cpuSeconds)),
    baselineCpuSeconds: rounded(typical(({ before }) => before.cpuSeconds)),
    speedOverBaseline: rounded(typical(({ before, now }) => before.cpuSeconds / now.cpuSeconds)),
    megabytes: rounded(typical(({ now }) => now.bytes / 1e6)),
  };
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    baseline: { type: "string" },
    rounds: { type: "string", default: "5" },
    json: { type: "boolean" },
    measure: { type: "string" },
  },
});
const measured = TRIALS[Number(values.measure)];
if (measured) {
  const { checkScenario } = await built<typeof import("../index.ts")>("index.js", positionals[0]);
  printMeasurement(() => {
    const { states, steps, rows, stoppedBy } = checkScenario({ spark: "patched", conf, ...measured });
    return {
      states,
      steps,
      stoppedBy,
      invariants: rows.map(({ invariant, verdict }) => ({ name: invariant, verdict })),
    };
  });
} else {
  const rows = withBaseline(values.baseline, (baseline) =>
    TRIALS.map((_, index) => compare(index, baseline, Number(values.rounds))),
  );
  if (values.json) console.log(JSON.stringify(rows));
  else console.table(rows);
}
