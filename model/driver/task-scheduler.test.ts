import { expect, test } from "vitest";
import { Walk } from "../../testing/walk.ts";

test("task sets hear of a lost executor in the order of their submission, not of their jobs", () => {
  const jobs = [{ tasks: 1, reads: ["scan"] }, { tasks: 1 }];
  const scope = {
    shuffles: { scan: { tasks: 1 } },
    jobs,
    executors: 1,
    cores: 2,
    outside: [{ type: "sigkill" }],
  } as const;
  // Job 0's stage 1 waits for its map stage, so job 1's stage 2 joins the pool first.
  const { world } = new Walk(scope, { spark: "4.1.2" })
    .take("SparkContext.runJob", { job: 0 })
    .take("SparkContext.runJob", { job: 1 })
    .take("Task.runTask", { task: "task 0.0 in stage 0.0" })
    .settle()
    .take("SIGKILL")
    .take("DriverEndpoint.RemoveExecutor");
  const failedStages = world.dagEvents.flatMap((event) => (event.type === "CompletionEvent" ? event.task.stage : []));
  expect(failedStages).toEqual([2, 1]);
});
