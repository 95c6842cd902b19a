/** Exhaustive search against Spin, on models written for both: safety only, with no reduction on either side. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { SearchResult } from "../checker/result.ts";
import { built, measureInChild, median, printMeasurement, rounded } from "./measure.ts";
import { killProtocol, noUnknownTask } from "./models/kill-protocol.ts";
import { consistent, twoPhaseCommit } from "./models/two-phase-commit.ts";

const { searchExhaustive } = await built<typeof import("../checker/exhaustive.ts")>("checker/exhaustive.js");

const MODELS = join(import.meta.dirname, "models");
const UNREDUCED = { symmetry: false };

interface Benchmark {
  readonly model: string;
  readonly rounds: number;
  /** Spin's hash table does not grow well, so it is told the size: about three cells a state. */
  readonly tableBits: number;
  search(): SearchResult;
}

const BENCHMARKS: readonly Benchmark[] = [
  {
    model: "two-phase-commit",
    rounds: 21,
    tableBits: 20,
    search: () => searchExhaustive(twoPhaseCommit(7), { invariants: [consistent] }, UNREDUCED),
  },
  {
    model: "kill-protocol",
    rounds: 3,
    tableBits: 24,
    search: () => searchExhaustive(killProtocol(3, 24), { invariants: [noUnknownTask] }, UNREDUCED),
  },
];

function runSpin(folder: string, { tableBits }: Benchmark): { states: number; cpuSeconds: number } {
  const output = execFileSync("./pan", [`-w${tableBits}`], { cwd: folder, encoding: "utf8" });
  if (!output.includes("errors: 0") || output.includes("too small")) throw new Error(`Spin did not finish:\n${output}`);
  return {
    states: Number(/(\S+) states, stored/.exec(output)?.[1]),
    cpuSeconds: Number(/elapsed time (\S+) seconds/.exec(output)?.[1]),
  };
}

function compare(folder: string, benchmark: Benchmark): Record<string, string | number> {
  const { model, rounds } = benchmark;
  execFileSync("spin", ["-a", join(MODELS, `${model}.pml`)], { cwd: folder });
  const flags = ["-O2", "-DSAFETY", "-DNOREDUCE", "-include", join(MODELS, "cpu-clock.h")];
  execFileSync("gcc", [...flags, "-o", "pan", "pan.c"], { cwd: folder });

  // The two sides take turns, so that a busy spell slows both.
  const pairs = Array.from({ length: rounds }, (_, round) => {
    console.error(`${model}: round ${round + 1} of ${rounds}`);
    const spin = runSpin(folder, benchmark);
    const { result, cpuSeconds, bytes } = measureInChild(import.meta.filename, model);
    const { states = 0, invariants } = result;
    if (states !== spin.states || invariants.some(({ verdict }) => verdict !== "holds")) {
      throw new Error(`${model}: Spin passes ${spin.states} states, but we report ${JSON.stringify(result)}`);
    }
    return { spin, states, cpuSeconds, bytes };
  });
  const typical = (figure: (pair: (typeof pairs)[number]) => number): number => median(pairs.map(figure));
  return {
    model,
    states: typical(({ states }) => states),
    spinStates: typical(({ spin }) => spin.states),
    speedOverSpin: rounded(typical(({ spin, cpuSeconds }) => spin.cpuSeconds / cpuSeconds)),
    bytesPerState: rounded(typical(({ bytes, states }) => bytes / states)),
    statesPerSecond: rounded(typical(({ states, cpuSeconds }) => states / cpuSeconds)),
    spinStatesPerSecond: rounded(typical(({ spin }) => spin.states / spin.cpuSeconds)),
  };
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { json: { type: "boolean" }, measure: { type: "string" } },
});
const measured = BENCHMARKS.find(({ model }) => model === values.measure);
if (measured) {
  printMeasurement(measured.search);
} else if (spawnSync("spin", ["-V"]).error || spawnSync("gcc", ["--version"]).error) {
  console.error("This benchmark needs Spin and gcc. On Debian: apt-get install spin gcc");
  process.exitCode = 2;
} else {
  const folder = mkdtempSync(join(tmpdir(), "sparkcheck-spin-"));
  try {
    const asked = BENCHMARKS.filter(({ model }) => positionals.length === 0 || positionals.includes(model));
    const rows = asked.map((benchmark) => compare(folder, benchmark));
    if (values.json) console.log(JSON.stringify(rows));
    else console.table(rows);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
