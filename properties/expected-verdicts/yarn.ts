import type { Deployment } from "../../model/releases/configure.ts";
import type { Conf } from "../../model/releases/settings.ts";
import { sometimes } from "../invariant.ts";
import type { Scenario } from "../scenario.ts";
import {
  clientStops,
  clusterModeStatus,
  containersKeepFailing,
  releaseWithoutAm,
} from "../scenarios/cluster-variants.ts";
import { amFinishes, applicationEnds, drainBegins, lossIsCounted } from "../scenarios/cluster-witnesses.ts";
import { executorExits, executorIsLost } from "../scenarios/witnesses.ts";
import type { Expectation } from "./table.ts";

function on(spark: string, conf?: Conf, more?: Partial<Deployment>): Deployment {
  return { spark, cluster: "yarn", conf, ...more };
}

const newest = on("4.1.2");
const slow = on("4.1.2", undefined, { slow: true });
const clusterMode = { "spark.submit.deployMode": "cluster" };
const oneAttempt = { "spark.yarn.maxAppAttempts": "1" };
const strict = { "spark.yarn.am.clientModeTreatDisconnectAsFailed": "true" };
const atMost = (executors: number): Conf => ({
  "spark.dynamicAllocation.enabled": "true",
  "spark.dynamicAllocation.minExecutors": "1",
  "spark.dynamicAllocation.maxExecutors": String(executors),
});

const driverKilled: Scenario = { ...clientStops, name: "client-killed", outside: [{ type: "driverLoss" }] };

const STATUS: readonly Expectation[] = [
  {
    scenarios: [driverKilled],
    invariant: "true-final-status",
    violated: [newest, on("3.2.4", strict)],
    notFound: [on("4.1.2", strict), on("4.1.2", clusterMode)],
  },
  {
    // The second attempt finds no driver.
    scenario: driverKilled,
    state: amFinishes("FAILED", 10),
    reached: [on("4.1.2", strict)],
    unreached: [newest, on("4.1.2", { ...strict, ...oneAttempt })],
  },
  { scenario: driverKilled, state: amFinishes("FAILED", 17), reached: [on("4.1.2", strict)], unreached: [newest] },
  {
    scenarios: [clientStops],
    invariant: "true-final-status",
    violated: [],
    notFound: [on("3.2.4"), on("3.3.4", strict)],
  },
  {
    scenario: clientStops,
    state: sometimes("a stopping driver sends Shutdown", ({ yarn }) => yarn.am.driverExitCode !== undefined),
    reached: [on("3.3.4"), on("3.4.4", clusterMode)],
    unreached: [on("3.2.4"), on("3.3.4", clusterMode)],
  },
  { scenario: clientStops, state: executorIsLost("EndedAfterShutdown"), reached: [], unreached: [on("3.3.4")] },
  {
    // With Hadoop 2.7 the hooks run on Hadoop's own thread.
    scenarios: ["final-status"],
    invariant: "true-final-status",
    violated: [],
    notFound: [on("patched", undefined, { hadoop: "2.7" })],
  },
  {
    // The hook's `stop()` reports success, even after the program has thrown.
    scenario: "final-status",
    state: sometimes("the driver reports a failure", ({ yarn }) => (yarn.am.driverExitCode ?? 0) !== 0),
    reached: [on("patched")],
    unreached: [newest],
  },
  { scenario: "final-status", state: applicationEnds("RETRIED"), reached: [], unreached: [newest] },
  {
    scenario: clusterModeStatus,
    state: applicationEnds("FAILED"),
    reached: [on("4.1.2", oneAttempt)],
    unreached: [newest],
  },
  {
    // The default limit is twice the executors, and at least three.
    scenario: containersKeepFailing,
    state: amFinishes("FAILED", 11),
    reached: [newest],
    unreached: [on("4.1.2", { "spark.executor.maxNumFailures": "4" })],
  },
  {
    scenario: { ...containersKeepFailing, name: "two-containers-keep-failing", executors: 2, spareExecutors: 1 },
    state: amFinishes("FAILED", 11),
    reached: [on("4.1.2", { "spark.executor.maxNumFailures": "3" })],
    unreached: [newest],
  },
  {
    scenario: { ...containersKeepFailing, name: "failing-under-allocation", queues: ["executorManagement"] },
    state: amFinishes("FAILED", 11),
    reached: [on("4.1.2", atMost(1))],
    unreached: [on("4.1.2", atMost(2))],
  },
];

const CONTAINERS: readonly Expectation[] = [
  // A real release gives the container of an idle executor back at once.
  ...["surplus-is-released", "honest-supply", "no-leaked-holding", "true-cause"].map((invariant) => ({
    scenarios: ["idle-release"],
    invariant,
    violated: [],
    notFound: [newest],
  })),
  {
    scenario: "idle-release",
    state: sometimes("a container is given back", ({ yarn }) => Object.keys(yarn.allocator.released).length > 0),
    reached: [newest],
    unreached: [],
  },
  {
    // With no AM to ask, the request fails and the driver's mark stays.
    scenario: releaseWithoutAm,
    state: sometimes("a kill reaches no application master", ({ backend, allocation }) =>
      Object.keys(backend.executorsPendingToRemove).some((id) => !(id in allocation.releases || id in backend.expired)),
    ),
    reached: [newest],
    unreached: [on("patched")],
  },
  {
    scenario: "container-launch",
    state: sometimes("an executor starts before its launcher has recorded it", ({ yarn, executors }) =>
      executors.some(({ id, process }) => id in yarn.allocator.launchers && process.life !== "unstarted"),
    ),
    reached: [slow],
    unreached: [newest],
  },
  {
    scenario: { ...clientStops, name: "am-replaced", spareExecutors: 1, outside: [{ type: "amLoss" }] },
    state: sometimes(
      "an executor starts before its application master has registered",
      ({ yarn, executors }) => !yarn.backend.hasAm && executors[1]?.process.life === "running",
    ),
    reached: [slow],
    unreached: [newest],
  },
  {
    scenario: "executor-crash",
    state: executorIsLost("ProcessLost"),
    reached: [slow],
    unreached: [newest],
  },
  { scenario: "container-loss", state: lossIsCounted("ContainerAborted"), reached: [], unreached: [newest] },
  { scenario: "container-loss", state: lossIsCounted("OverMemory"), reached: [newest], unreached: [] },
  {
    scenario: "container-loss",
    state: lossIsCounted("ProcessLost"),
    reached: [newest],
    unreached: [],
    exhaustive: true,
  },
  { scenario: "executor-crash", state: lossIsCounted("Exited"), reached: [newest], unreached: [] },
  {
    // `-XX:OnOutOfMemoryError` races with Spark's own exit.
    scenario: {
      ...clientStops,
      name: "out-of-memory",
      jobs: [{ tasks: 1 }],
      outside: [{ type: "taskFailure", error: "fatal" }],
    },
    state: executorExits(143),
    reached: [newest],
    unreached: [],
  },
  {
    // With the shuffle service, YARN keeps the node for the application.
    scenario: "node-decommission",
    state: drainBegins,
    reached: [on("3.4.4")],
    unreached: [on("3.3.4"), on("3.4.4", { "spark.shuffle.service.enabled": "true" })],
  },
];

export const YARN: readonly Expectation[] = [...STATUS, ...CONTAINERS];
