import type { Witness } from "../../checker/invariant.ts";
import type { Deployment } from "../../model/releases/configure.ts";
import type { Conf } from "../../model/releases/settings.ts";
import type { World } from "../../model/world.ts";
import { sometimes } from "../invariant.ts";
import type { Scenario } from "../scenario.ts";
import {
  podEndsUnwatched,
  podKept,
  podsKeepFailing,
  podUnseen,
  podUnseenSurplus,
  sidecarFails,
  sidecarStopped,
  twoPods,
} from "../scenarios/cluster-variants.ts";
import { driverExits, lossIsCounted, podGoes, podIsGivenUp, somePod } from "../scenarios/cluster-witnesses.ts";
import { executorIsLost, executorStops } from "../scenarios/witnesses.ts";
import type { Expectation } from "./table.ts";

function on(spark: string, conf?: Conf, more?: Partial<Deployment>): Deployment {
  return { spark, cluster: "kubernetes", conf, ...more };
}

const EXECUTOR = "spark.kubernetes.executor";
const ALLOCATION = "spark.kubernetes.allocation";

const newest = on("4.1.2");
const slow = on("4.1.2", undefined, { slow: true });
const oneAtATime = { [`${ALLOCATION}.batch.size`]: "1" };
const noWatch = { [`${EXECUTOR}.enableApiWatcher`]: "false" };
const noPolling = { [`${EXECUTOR}.enableApiPolling`]: "false" };
const keepPods = { [`${EXECUTOR}.deleteOnTermination`]: "false" };
const shortTimeout = { [`${ALLOCATION}.executor.timeout`]: "10s" };
const shortIdle = { "spark.dynamicAllocation.executorIdleTimeout": "10s" };
const oldPolls = { withoutFixes: ["PROPOSED-keep-watch-updates"] };

const podDeleted: Scenario = {
  ...twoPods,
  name: "idle-pod-deleted",
  executors: 1,
  spareExecutors: 0,
  outside: [{ type: "podDeletion" }, { type: "slowKubelet" }],
};

const lostBeforeReport = somePod(
  "an executor that has not finished a drain is removed before its pod is reported",
  (_, id, { scheduler, backend, kubernetes, executors }) =>
    id in scheduler.losses &&
    !(id in kubernetes.lifecycle.firstReports || id in backend.expired) &&
    !executors.some(({ process }) => process.finishedDrain),
);

function reportedExit(code: number): Witness<World> {
  return sometimes(`a pod is reported with exit code ${code}`, ({ kubernetes }) =>
    Object.values(kubernetes.lifecycle.firstReports).some(({ exitCode }) => exitCode === code),
  );
}

const ALLOCATOR: readonly Expectation[] = [
  {
    // Before SPARK-33262 a batch waits for the one before it to run.
    scenario: twoPods,
    state: sometimes(
      "two pods are Pending at once",
      ({ kubernetes }) => Object.values(kubernetes.pods).filter(({ phase }) => phase === "Pending").length === 2,
    ),
    reached: [on("3.0.1"), on("3.1.2", oneAtATime), on("4.1.2", { [`${ALLOCATION}.maxPendingPods`]: "2" })],
    unreached: [on("3.0.1", oneAtATime), on("4.1.2", { [`${ALLOCATION}.maxPendingPods`]: "1" })],
  },
  {
    scenario: twoPods,
    state: sometimes(
      "two pods exist that no snapshot has shown",
      ({ kubernetes }) => Object.keys(kubernetes.allocator.newlyCreatedExecutors).length === 2,
    ),
    reached: [on("4.1.2", noWatch)],
    unreached: [on("3.0.1"), on("4.1.2", { ...noWatch, ...oneAtATime })],
  },
  {
    // The timeout is at least five batch delays, and a poll every 30 s may come first.
    scenario: podUnseen,
    state: podIsGivenUp,
    reached: [
      slow,
      on("4.1.2", shortTimeout),
      on("4.1.2", { ...shortTimeout, ...keepPods }),
      on("4.1.2", noPolling),
      on("3.0.1", { [`${EXECUTOR}.apiPollingInterval`]: "60s" }),
    ],
    unreached: [newest, on("3.0.1"), on("4.1.2", { ...shortTimeout, [`${ALLOCATION}.batch.delay`]: "10s" })],
  },
  {
    scenario: podUnseen,
    state: podGoes,
    reached: [on("4.1.2", shortTimeout)],
    unreached: [on("4.1.2", { ...shortTimeout, ...keepPods })],
  },
  {
    scenario: { ...podUnseen, name: "pod-unseen-slow-poll", outside: [{ type: "watchLoss" }, { type: "slowPoll" }] },
    state: podIsGivenUp,
    reached: [on("4.1.2", shortTimeout)],
    unreached: [newest],
  },
  {
    scenario: podUnseenSurplus,
    state: somePod(
      "a running pod that no snapshot has shown is given up as surplus",
      ({ givenUp, phase }, id, { kubernetes }) =>
        givenUp !== undefined && phase === "Running" && !(id in kubernetes.store.currentSnapshot),
    ),
    reached: [on("4.1.2", shortIdle)],
    unreached: [newest],
    exhaustive: true,
  },
  {
    // The request to delete it names the phase Pending.
    scenario: podUnseenSurplus,
    state: executorStops("pod-cleanup"),
    reached: [],
    unreached: [newest, on("4.1.2", shortIdle)],
  },
  {
    scenario: "pod-pending",
    state: somePod(
      "the allocator gives up a pending pod",
      ({ givenUp, phase }) => givenUp !== undefined && phase === "Pending",
    ),
    reached: [on("3.0.1")],
    unreached: [on("3.0.1", undefined, { withoutFixes: ["SPARK-28487"] })],
  },
  {
    // The default limit is twice the executors, and at least three. It must be exceeded.
    scenario: podsKeepFailing,
    state: driverExits(11),
    reached: [on("3.5.5"), newest],
    unreached: [on("3.4.4"), on("4.1.2", { "spark.executor.instances": "2" })],
  },
  {
    scenario: { ...podsKeepFailing, name: "pods-keep-failing-under-allocation", queues: ["executorManagement"] },
    state: driverExits(11),
    reached: [on("4.1.2", between(1, 1))],
    unreached: [on("4.1.2", between(1, 2))],
  },
];

function between(min: number, max: number): Conf {
  return {
    "spark.dynamicAllocation.enabled": "true",
    "spark.dynamicAllocation.minExecutors": String(min),
    "spark.dynamicAllocation.maxExecutors": String(max),
  };
}

const REPORTS: readonly Expectation[] = [
  {
    // With no polling, a lost watch hides a pod's end.
    scenarios: ["pod-watch-lost"],
    invariant: "honest-supply",
    violated: [on("patched", noPolling, oldPolls)],
    notFound: [on("patched", undefined, oldPolls)],
  },
  {
    // With a tiny delta, a slow poll drops a healthy executor.
    scenarios: ["pod-watch-lags"],
    invariant: "true-cause",
    violated: [on("patched", { [`${EXECUTOR}.missingPodDetectDelta`]: "1ms" }, oldPolls)],
    notFound: [on("patched", undefined, oldPolls)],
  },
  { scenario: "pod-watch-lags", state: executorIsLost("PodMissing"), reached: [slow], unreached: [newest] },
  {
    // A poll every 30 s comes well before the heartbeats' 120 s.
    scenario: podEndsUnwatched,
    state: executorIsLost("HeartbeatTimedOut"),
    reached: [on("patched", noPolling)],
    unreached: [on("patched")],
  },
  { scenario: podEndsUnwatched, state: lossIsCounted("PodMissing"), reached: [], unreached: [on("patched")] },
  { scenario: podEndsUnwatched, state: lossIsCounted("PodDeleted"), reached: [], unreached: [on("patched")] },
  { scenario: podEndsUnwatched, state: lossIsCounted("Exited"), reached: [on("patched")], unreached: [] },
  {
    scenario: { ...podDeleted, name: "report-held-up", outside: [{ type: "memoryKill" }, { type: "slowApiCall" }] },
    state: executorIsLost("HeartbeatTimedOut"),
    reached: [on("patched")],
    unreached: [],
  },
  {
    // Before SPARK-33711 any snapshot can show a pod as missing. From 3.0 that must overtake the disconnect.
    scenario: "pod-watch-lost",
    state: executorIsLost("PodMissing"),
    reached: [on("2.4.8"), on("3.0.1")],
    unreached: [],
    exhaustive: true,
  },
  {
    scenario: "pod-drained",
    state: lostBeforeReport,
    reached: [on("3.4.4")],
    unreached: [on("3.3.4")],
    exhaustive: true,
  },
  {
    scenario: sidecarFails,
    state: executorStops("pod-cleanup"),
    reached: [on("3.5.5", { [`${EXECUTOR}.checkAllContainers`]: "true" })],
    unreached: [on("3.5.5")],
  },
  {
    // Before SPARK-49804 the first container that has ended gives the code.
    scenario: sidecarFails,
    state: reportedExit(1),
    reached: [on("3.5.3", { [`${EXECUTOR}.checkAllContainers`]: "true" })],
    unreached: [on("3.5.5", { [`${EXECUTOR}.checkAllContainers`]: "true" })],
  },
  { scenario: sidecarStopped, state: reportedExit(0), reached: [on("3.5.3")], unreached: [on("3.5.5")] },
  { scenario: sidecarStopped, state: reportedExit(143), reached: [on("3.5.5")], unreached: [] },
  { scenario: podDeleted, state: reportedExit(143), reached: [on("3.5.3")], unreached: [on("3.0.1")] },
  {
    scenarios: ["idle-release"],
    invariant: "released-is-not-shown-dead",
    violated: [newest],
    notFound: [on("4.1.2", undefined, { withFixes: ["PROPOSED-released-state"] })],
  },
];

const DELETIONS: readonly Expectation[] = [
  {
    scenario: podKept,
    state: podGoes,
    reached: [on("4.1.2", { [`${EXECUTOR}.deleteOnTermination`]: "true" })],
    unreached: [newest],
  },
  {
    scenario: podDeleted,
    state: sometimes("the grace period ends before the executor has stopped", ({ executors }) =>
      executors.some(({ process }) => process.exit?.cause === "grace-period"),
    ),
    reached: [on("4.1.2", { [`${EXECUTOR}.terminationGracePeriodSeconds`]: "0" })],
    unreached: [newest],
  },
  {
    // On 2.4 a kill deletes the pod at once, whatever its phase.
    scenarios: ["pod-freezes"],
    invariant: "no-leaked-holding",
    violated: [on("3.0.1")],
    notFound: [on("2.4.8")],
  },
  {
    scenario: "pod-freezes",
    state: somePod("a killed executor is given time before its pod is deleted", ({ killTask }) => killTask === true),
    reached: [on("3.0.1")],
    unreached: [on("2.4.8")],
  },
  {
    // A wait for the subscribers that is as long as the hook's timeout cuts the stop short. Hadoop 2.7 has no timeout.
    scenarios: ["pod-cleanup"],
    invariant: "no-leaked-holding",
    violated: [on("4.1.2", { [`${EXECUTOR}SnapshotsSubscribersShutdownGracePeriod`]: "30s" }), on("3.1.2")],
    notFound: [newest, on("3.1.2", undefined, { hadoop: "2.7" })],
  },
];

export const KUBERNETES: readonly Expectation[] = [...ALLOCATOR, ...REPORTS, ...DELETIONS];
