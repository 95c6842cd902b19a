import { expect, test } from "vitest";
import { Walk } from "../../testing/walk.ts";

test("the DAG scheduler hears of a failed fetch only after the kill of the excluded server", () => {
  const conf = {
    "spark.excludeOnFailure.enabled": "true",
    "spark.excludeOnFailure.application.fetchFailure.enabled": "true",
    "spark.excludeOnFailure.killExcludedExecutors": "true",
  };
  const jobs = [{ tasks: 1, reads: ["scan"] }];
  const scope = { shuffles: { scan: { tasks: 1 } }, jobs, executors: 1, outside: [{ type: "fetchFailure" }] } as const;
  const walk = new Walk(scope, { spark: "4.1.2", conf })
    .take("SparkContext.runJob")
    .take("Task.runTask")
    .take("fetch failure")
    .take("TaskSetManager.handleFailedTask");
  expect(walk.world.dagEvents).toEqual([]);

  walk.take("HealthTracker.killExecutor");
  expect(walk.world.backend.killed).toEqual({ "executor 1": true });
  expect(walk.world.dagEvents).toMatchObject([{ type: "CompletionEvent", reason: { type: "FetchFailed" } }]);
});
