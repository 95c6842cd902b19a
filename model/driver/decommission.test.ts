import { expect, test } from "vitest";
import { Walk } from "../../testing/walk.ts";

const FORCE_KILL = "CoarseGrainedSchedulerBackend.killExecutors";
const conf = { "spark.decommission.enabled": "true", "spark.executor.decommission.forceKillTimeout": "120s" };

test("force-kill timers fire in the order of their drains", () => {
  const drain = { type: "decommission", by: "driver" } as const;
  const walk = new Walk({ jobs: [{ tasks: 2 }], executors: 2, outside: [drain, drain] }, { spark: "4.1.2", conf })
    .take("SparkContext.runJob")
    .settle()
    .take("ExecutorAllocationClient.decommissionExecutor", { executor: "executor 2" })
    .take("ExecutorAllocationClient.decommissionExecutor", { executor: "executor 1" })
    .settle();
  expect(walk.offers(FORCE_KILL)).toEqual([{ executor: "executor 2" }]);

  walk.take(FORCE_KILL).settle();
  expect(walk.offers(FORCE_KILL)).toEqual([{ executor: "executor 1" }]);
});

test("executors that one tick releases share a force-kill timer", () => {
  const allocation = { ...conf, "spark.dynamicAllocation.enabled": "true", "spark.shuffle.service.enabled": "true" };
  // Only a slow drain of an idle executor outlasts the timer.
  const deployment = { spark: "4.1.2", conf: allocation, slow: true };
  const { world } = new Walk({ jobs: [], executors: 2, queues: ["executorManagement"] }, deployment)
    .take("ExecutorMonitor.timedOutExecutors", { executor: "executor 1" })
    .take("ExecutorMonitor.timedOutExecutors", { executor: "executor 2" })
    .take("ExecutorAllocationManager.schedule")
    .take(FORCE_KILL);
  expect(world.backend.killed).toEqual({ "executor 1": true, "executor 2": true });
});
