/**
 * The CPU time of `sparkcheck audit` as a whole process: beside the first release, beside a script that only counts, and
 * at ten times the tasks. `npm run bench:audit -- DIR` takes a built checkout in place of the first release.
 */
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withBaseline } from "./baseline.ts";
import { median, ROOT } from "./measure.ts";
import { measured, python, type Run } from "./whole-process.ts";

const TOOLS = join(ROOT, "../shared/event-logs");
const LARGE_LOG = join(TOOLS, "public/spark-rapids-tools/nds_q88_photon_db_13_3.zstd");
const ROUNDS = 11;

function audit(log: string, build = ROOT): string[] {
  return [process.execPath, join(build, "dist/cli/main.js"), "audit", log];
}

/** The two take turns, so that other load falls on both. Each keeps its median. */
function compare(label: string, first: readonly string[], second: readonly string[]): void {
  const rounds = Array.from({ length: ROUNDS }, () => [measured(first), measured(second)] as const);
  const [one, other] = [typical(rounds.map(([run]) => run)), typical(rounds.map(([, run]) => run))];
  console.log(`${label}: ${shown(one)} beside ${shown(other)}; ratio ${(other.seconds / one.seconds).toFixed(2)}`);
}

function typical(runs: readonly Run[]): Run {
  return {
    seconds: median(runs.map((run) => run.seconds)),
    peakMegabytes: median(runs.map((run) => run.peakMegabytes)),
  };
}

function shown({ seconds, peakMegabytes }: Run): string {
  return `${seconds.toFixed(2)} s, ${peakMegabytes.toFixed(0)} MB`;
}

function grown(folder: string, tasks: number): string {
  const log = join(folder, String(tasks));
  python(join(TOOLS, "grow.py"), "tasks", String(tasks), log);
  return log;
}

if (!existsSync(TOOLS)) throw new Error(`This benchmark needs the logs and scripts in ${TOOLS}`);
const folder = mkdtempSync(join(tmpdir(), "sparkcheck-"));
try {
  const [small, large] = [grown(folder, 20_000), grown(folder, 200_000)];
  withBaseline(process.argv[2], (baseline) =>
    compare("200,000 tasks, this build and the baseline", audit(large), audit(large, baseline)),
  );
  compare("20,000 tasks and 200,000", audit(small), audit(large));
  compare("142 MB log, this build and count.py", audit(LARGE_LOG), ["python3", join(TOOLS, "count.py"), LARGE_LOG]);
} finally {
  rmSync(folder, { recursive: true });
}
