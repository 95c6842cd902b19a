import { liveTaskSets } from "../../model/driver/pool.ts";
import { attemptKey } from "../../model/kernel/events.ts";
import type { World } from "../../model/world.ts";
import { invariant, never, neverOnceWorkEnds, type Problems } from "../clause.ts";
import type { SparkInvariant } from "../invariant.ts";
import { attempts, driverIsUp, liveJobs, runners } from "./facts.ts";

export const removedStaysRemoved: SparkInvariant = invariant({
  name: "removed-stays-removed",
  description: "Once a component has processed an executor's removal, it never treats that executor as live again",
  clauses: [
    never("scheduler", "hang", "Tasks are sent to an executor that was removed", function* ({ scheduler }) {
      for (const id of Object.keys(scheduler.losses)) {
        if (scheduler.executors[id]) yield `The task scheduler has removed ${id}, and now uses it again.`;
      }
    }),
    never("allocation", "waste", "Dynamic allocation counts an executor that is gone", function* ({ monitor }) {
      for (const id of Object.keys(monitor.removed)) {
        if (monitor.trackers[id]) yield `Dynamic allocation has seen ${id} removed, and now counts it again.`;
      }
    }),
  ],
});

export const noResidue: SparkInvariant = invariant({
  name: "no-residue",
  description:
    "When all jobs and attempts have ended, nothing holds live state for them, beyond a configured cap, or for an executor that is gone",
  clauses: [
    neverOnceWorkEnds(
      "dag-scheduler",
      "waste",
      "The driver keeps ended jobs or stages in memory",
      heldBy("the DAG scheduler", ({ dag }) => [
        ...named("job", Object.keys(dag.jobIdToStageIds)),
        ...named("stage", Object.keys(dag.stages)),
      ]),
    ),
    neverOnceWorkEnds(
      "task-sets",
      "waste",
      "The task scheduler keeps an ended stage in memory",
      heldBy("the task scheduler", ({ scheduler }) =>
        liveTaskSets(scheduler).map(({ stage, attempt }) => `stage ${attemptKey(stage, attempt)}`),
      ),
    ),
    neverOnceWorkEnds(
      "task-scheduler",
      "waste",
      "The task scheduler counts a task or an executor that is gone",
      heldBy("the task scheduler", (world) => [
        ...Object.keys(world.scheduler.taskIdToExecutorId),
        ...goneIn(world, world.scheduler.executors),
      ]),
    ),
    neverOnceWorkEnds(
      "map-outputs",
      "failure",
      "Shuffle data stays listed on an executor that is gone",
      heldBy("the map output tracker", (world) => {
        const servers = Object.values(world.mapOutputs.locations).flatMap((locations) => Object.values(locations));
        const stillServes = (id: string): boolean =>
          world.settings.shuffleService && world.scheduler.losses[id]?.type !== "WorkerLost";
        return gone(world).filter((id) => servers.includes(id) && !stillServes(id));
      }),
    ),
    neverOnceWorkEnds(
      "cluster-manager",
      "waste",
      "An executor that is gone is never replaced",
      heldBy("the master", (world) => gone(world).filter((id) => world.cluster.executors[id] === "granted")),
    ),
    neverOnceWorkEnds(
      "backend",
      "waste",
      "The driver counts an executor that is gone",
      heldBy("the backend", (world) => {
        const { freeCores, executorsPendingToRemove, executorsPendingLossReason } = world.backend;
        return goneIn(world, freeCores, executorsPendingToRemove, executorsPendingLossReason);
      }),
    ),
    neverOnceWorkEnds(
      "allocation",
      "waste",
      "Dynamic allocation counts a stage or an executor that is gone",
      heldBy("dynamic allocation", (world) => [
        ...named("stage", Object.keys(world.allocation.stages)),
        ...goneIn(world, world.monitor.trackers),
      ]),
    ),
    neverOnceWorkEnds(
      "backlog",
      "waste",
      "Dynamic allocation sees a backlog with no task left",
      // A failure that comes after its stage's end starts the backlog timer again, as does a reset. The next stage stops it.
      heldBy("dynamic allocation", (world) =>
        world.allocation.backlogged &&
        !world.allocation.wasReset &&
        !attempts(world).some(({ state }) => state === "failed")
          ? ["a backlog"]
          : [],
      ),
    ),
    neverOnceWorkEnds(
      "ui-tasks",
      "misreport",
      "The UI keeps ended tasks as running, and the driver's memory grows",
      heldBy("the status listener", ({ statusStore, settings }) =>
        unbounded(Object.keys(statusStore.liveTasks), settings.maxLiveTasks),
      ),
    ),
    neverOnceWorkEnds(
      "ui-stages",
      "misreport",
      "The UI keeps ended stages as live, and the driver's memory grows",
      heldBy("the status listener", ({ statusStore, settings }) => {
        const live = keysWhere(statusStore.stages, (stage) => stage.live);
        return unbounded(named("stage", live), settings.maxLiveStages);
      }),
    ),
    neverOnceWorkEnds(
      "ui-jobs",
      "misreport",
      "The UI keeps an ended job as running",
      heldBy("the status listener", ({ statusStore }) =>
        named(
          "job",
          keysWhere(statusStore.jobs, (status) => status === "running"),
        ),
      ),
    ),
    neverOnceWorkEnds(
      "ui-executors",
      "misreport",
      "The UI shows an executor that is gone as active",
      heldBy("the status store", (world) => gone(world).filter((id) => world.statusStore.executors[id]?.isActive)),
    ),
  ],
});

function heldBy(holder: string, liveState: (world: World) => string[]): Problems {
  return function* (world) {
    if (liveJobs(world).length > 0 || !driverIsUp(world)) return;
    const held = liveState(world);
    if (held.length > 0 && runners(world).length === 0)
      yield `Everything has ended, but ${holder} still holds ${held.sort().join(", ")}.`;
  };
}

/** What stays within a configured cap is history. With no cap, one leftover stands for a leak without end. */
function unbounded(leftovers: string[], cap: number): string[] {
  return cap === Infinity || leftovers.length > cap ? leftovers : [];
}

function gone({ executors }: World): string[] {
  return executors.filter(({ process }) => process.life !== "running").map(({ id }) => id);
}

function goneIn(world: World, ...records: object[]): string[] {
  return gone(world).filter((id) => records.some((record) => id in record));
}

function named(kind: string, keys: readonly string[]): string[] {
  return keys.map((key) => `${kind} ${key}`);
}

function keysWhere<Value>(record: Readonly<Record<string, Value>>, test: (value: Value) => boolean): string[] {
  return Object.entries(record).flatMap(([key, value]) => (test(value) ? [key] : []));
}
