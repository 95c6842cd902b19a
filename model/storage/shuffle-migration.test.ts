import { expect, test } from "vitest";
import { Walk } from "../../testing/walk.ts";

const conf = {
  "spark.decommission.enabled": "true",
  "spark.storage.decommission.enabled": "true",
  "spark.storage.decommission.shuffleBlocks.enabled": "true",
};

const scope = {
  shuffles: { scan: { tasks: 1 } },
  jobs: [{ tasks: 1, reads: ["scan"] }],
  executors: 2,
  queues: ["appStatus"],
  outside: [{ type: "decommission", by: "driver" }],
} as const;

test.each([
  { spark: "3.1.2", when: "after", posted: [0, 1] },
  { spark: "3.1.3", when: "before", posted: [1, 1] },
  { spark: "4.1.2", when: "before", posted: [1, 1] },
])("on $spark, a moved output is announced $when the driver records its new place", ({ spark, posted }) => {
  const walk = new Walk(scope, { spark, conf })
    .take("SparkContext.runJob")
    .take("Task.runTask")
    .settle()
    .take("ExecutorAllocationClient.decommissionExecutor", { executor: "executor 1" })
    .take("BlockManagerDecommissioner.refreshMigratableShuffleBlocks");
  const postedBy = (kind: string) =>
    walk
      .take(kind)
      .world.queue("appStatus")
      .filter(({ type }) => type === "BlockUpdated").length;
  expect([postedBy("ShuffleMigrationRunnable.run"), postedBy("ShuffleStatus.updateMapOutput")]).toEqual(posted);
  expect(walk.world.mapOutputs.locations.scan).toEqual({ 0: "executor 2" });
});
