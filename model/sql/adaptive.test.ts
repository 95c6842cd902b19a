import { expect, test } from "vitest";
import { Walk } from "../../testing/walk.ts";

const conf = { "spark.sql.adaptive.enabled": "true" };

test.each([
  { spark: "3.1.2", type: "broadcast", dropped: [2] },
  { spark: "3.1.2", type: "shuffle", dropped: [] },
  { spark: "3.2.0", type: "shuffle", dropped: [2] },
] as const)("on $spark, an empty $type drops these sides of its join: $dropped", ({ spark, type, dropped }) => {
  const inputs = [
    { type, tasks: 1, empty: true },
    { type: "shuffle", tasks: 1 },
  ] as const;
  const { world } = new Walk(
    { jobs: [], queries: [{ plan: { tasks: 1, inputs } }], executors: 1, cores: 2 },
    { spark, conf },
  )
    .take("Dataset.collect")
    .settle()
    .take("Task.runTask", { task: "task 0.0 in stage 0.0" })
    .take("AdaptiveSparkPlanExec.reOptimize");
  expect(world.queries[0].dropped).toEqual(dropped);
});
