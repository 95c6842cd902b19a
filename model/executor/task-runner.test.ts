import { expect, test } from "vitest";
import { Walk } from "../../testing/walk.ts";

const task = "task 0.0 in stage 0.0";
const conf = { "spark.decommission.enabled": "true", "spark.storage.decommission.enabled": "true" };

test.each([
  { end: "Task.runTask", left: { shuffleBlocks: { [task]: "scan" }, hasCachedBlocks: true } },
  { end: "TaskContext.killTaskIfInterrupted", left: { shuffleBlocks: {}, hasCachedBlocks: false } },
])("a killed task leaves its blocks only if its body runs to the end: $end", ({ end, left }) => {
  const shuffles = { scan: { tasks: 1, caches: true } };
  const jobs = [{ tasks: 1, reads: ["scan"] }];
  const { world } = new Walk(
    { shuffles, jobs, executors: 1, outside: [{ type: "cancelAllJobs" }] },
    { spark: "4.1.2", conf },
  )
    .take("SparkContext.runJob")
    .settle()
    .take("SparkContext.cancelAllJobs")
    .take("Executor.killTask")
    .take(end);
  expect(world.executors[0].executor.fates).toEqual({ [task]: "killed" });
  expect(world.executors[0].blocks).toEqual(left);
});
