import { pendingTasks, runningTasks } from "../../model/allocation/allocation-listener.ts";
import { unfinishedAttempts } from "../../model/driver/task-scheduler.ts";
import { attemptKey, type TaskInfo } from "../../model/kernel/events.ts";
import type { QueueName } from "../../model/kernel/scope.ts";
import type { TaskCounts } from "../../model/kernel/state/status.ts";
import { allExecutors } from "../../model/status/status-store.ts";
import type { World } from "../../model/world.ts";
import { invariant, never, neverForGood } from "../clause.ts";
import type { Clause, SparkInvariant } from "../invariant.ts";
import { negativeCount } from "./announcements.ts";
import {
  allocatesDynamically,
  announcedTasks,
  driverIsUp,
  executorOf,
  hasJobs,
  hasStatusStore,
  taskSets,
  waitingTasks,
} from "./facts.ts";

const UI_CLAUSES: readonly Clause[] = [
  never("ui-negative", "misreport", "The UI shows a negative number of tasks", function* (world) {
    for (const { subject, counts } of statusRows(world)) yield negativeCount(subject, counts);
  }),
  neverForGood("ui-active-tasks", "misreport", "The UI shows the wrong number of active tasks", function* (world) {
    if (!hasCaughtUp(world, "appStatus")) return;
    for (const { subject, counts, owns } of statusRows(world)) {
      const truth = running(world).filter(owns).length;
      if (counts.activeTasks !== truth)
        yield `${subject} shows ${counts.activeTasks} for activeTasks, but has ${truth}.`;
    }
  }),
  neverForGood("ui-ended-tasks", "misreport", "The UI miscounts completed, killed or failed tasks", function* (world) {
    if (!hasCaughtUp(world, "appStatus")) return;
    for (const { subject, counts, owns } of statusRows(world)) {
      const ends = announcedTasks(world).flatMap(({ info, outcomes }) => (owns(info) ? outcomes : []));
      const truth = {
        completedTasks: ends.filter(({ type }) => type === "Success").length,
        killedTasks: ends.filter(({ type }) => type === "TaskKilled" || type === "TaskCommitDenied").length,
      };
      for (const name of ["completedTasks", "killedTasks"] as const) {
        if (counts[name] !== truth[name]) yield `${subject} shows ${counts[name]} for ${name}, but has ${truth[name]}.`;
      }
      // Each resubmission is tallied as one more failure.
      const failures = ends.length - truth.completedTasks - truth.killedTasks;
      if (counts.failedTasks < failures)
        yield `${subject} shows ${counts.failedTasks} for failedTasks, but has ${failures}.`;
    }
  }),
  neverForGood("ui-executor-status", "misreport", "The UI shows an executor in the wrong state", function* (world) {
    if (!hasCaughtUp(world, "appStatus")) return;
    for (const [id, { removals }] of Object.entries(world.history.executors)) {
      const label = allExecutors(world.statusStore).find((row) => row.id === id)?.label;
      // A manager also reports the end of an executor that never registered.
      if (label === undefined && !executorOf(world, id)?.executor.constructed && removals.length > 0) continue;
      if (!(removals.length === 0 ? label === "Active" : label === "Dead" || label === "Released"))
        yield `The UI shows ${id} as ${label}, after ${removals.length} removals.`;
    }
  }),
  neverForGood("ui-total-tasks", "misreport", "The UI miscounts the tasks that an executor ran", function* (world) {
    if (!hasCaughtUp(world, "appStatus")) return;
    for (const { id, totalTasks } of allExecutors(world.statusStore)) {
      const started = announcedTasks(world).filter(({ info }) => info.executor === id).length;
      if (totalTasks !== started) yield `The row of ${id} shows ${totalTasks} for totalTasks, but has ${started}.`;
    }
  }),
  neverForGood("ui-stage-status", "misreport", "The UI shows a stage in the wrong state", function* (world) {
    if (!hasCaughtUp(world, "appStatus")) return;
    for (const [key, { failed }] of Object.entries(world.history.stages)) {
      const status = world.statusStore.stages[key]?.status;
      const truth = failed === undefined ? "active" : failed ? "failed" : "complete";
      if (status !== truth) yield `The UI shows stage ${key} as ${status ?? "pending"}, but it is ${truth}.`;
    }
  }),
  neverForGood("ui-last-stage", "misreport", "The UI's last stage disagrees with its job", function* (world) {
    if (!hasCaughtUp(world, "appStatus")) return;
    for (const [job, { stages }] of Object.entries(world.history.jobs)) {
      const outcome = world.callers[Number(job)];
      const firstAttempt = world.statusStore.stages[attemptKey(stages.at(-1) ?? -1, 0)];
      if (firstAttempt?.failedTasks !== 0 || outcome === "waiting") continue;
      if ((firstAttempt.status === "complete") !== (outcome === "succeeded"))
        yield `The UI shows the last stage of job ${job} as ${firstAttempt.status}, but the job ${outcome}.`;
    }
  }),
  neverForGood("ui-job-status", "misreport", "The UI shows a job in the wrong state", function* (world) {
    if (!hasCaughtUp(world, "appStatus")) return;
    for (const job of Object.keys(world.history.jobs).map(Number)) {
      const outcome = world.callers[job];
      const truth = outcome === "waiting" ? "running" : outcome === "succeeded" ? "succeeded" : "failed";
      const shown = world.statusStore.jobs[job];
      if (shown !== truth) yield `The UI shows job ${job} as ${shown}, but it is ${truth}.`;
    }
  }),
];

const ALLOCATION_CLAUSES: readonly Clause[] = [
  never("negative-pending", "waste", "Dynamic allocation counts fewer than no waiting tasks", function* (world) {
    const counted = pendingTasks(world.allocation);
    if (counted < 0) yield `Dynamic allocation counts ${counted} pending tasks.`;
  }),
  never("pending-tasks", "waste", "Dynamic allocation miscounts the tasks that wait", function* (world) {
    if (!knowsBacklog(world)) return;
    const counted = pendingTasks(world.allocation);
    const { pending, copies } = waitingTasks(world);
    // The listener is not told that a copy, or an earlier stage attempt, has made a task needless.
    const mayCountMore = taskSets(world).some(
      ({ attempt, attempts }) => attempt > 0 || Object.values(attempts).some(({ info }) => info.speculative),
    );
    if (counted < pending + copies || (counted > pending + copies && !mayCountMore))
      yield `Dynamic allocation counts ${counted} pending tasks, but there are ${pending + copies}.`;
  }),
  never("unseen-backlog", "waste", "Tasks wait, but no executors are requested for them", function* (world) {
    if (!allocatesDynamically(world.scope) || world.allocation.backlogged) return;
    const { pending, copies } = waitingTasks(world);
    if (pending + copies > 0 && knowsBacklog(world)) yield "Tasks wait, but dynamic allocation sees no backlog.";
  }),
  neverForGood("running-tasks", "waste", "Dynamic allocation miscounts the tasks that run", function* (world) {
    if (!hasCaughtUp(world, "executorManagement")) return;
    const [counted, truth] = [runningTasks(world.allocation, "all"), running(world).length];
    if (counted !== truth) yield `Dynamic allocation counts ${counted} running tasks, but there are ${truth}.`;
  }),
  neverForGood("executor-tasks", "waste", "Dynamic allocation miscounts an executor's tasks", function* (world) {
    if (!hasCaughtUp(world, "executorManagement")) return;
    for (const [id, tracker] of Object.entries(world.monitor.trackers)) {
      const truth = running(world).filter(({ executor }) => executor === id).length;
      // The monitor ignores a start on an executor that is to drain, and has nothing left to decide there.
      if (tracker.runningTasks !== truth && !(id in world.backend.executorsPendingDecommission))
        yield `The monitor counts ${tracker.runningTasks} tasks on ${id}, but there are ${truth}.`;
    }
  }),
];

export const honestCounters: SparkInvariant = invariant({
  name: "honest-counters",
  description: "No count kept by a listener is negative, and once it has caught up each equals the scheduler's truth",
  appliesTo: (scope) => hasJobs(scope) && (hasStatusStore(scope) || allocatesDynamically(scope)),
  clauses: [...UI_CLAUSES, ...ALLOCATION_CLAUSES],
});

function running({ scheduler }: World): TaskInfo[] {
  return unfinishedAttempts(scheduler).map(({ info }) => info);
}

/** A task seldom waits for good, so the backlog is judged whenever the listener has caught up, and not only at rest. */
function knowsBacklog(world: World): boolean {
  return hasCaughtUp(world, "executorManagement") && world.dagEvents.length === 0 && world.dag.effects.length === 0;
}

function hasCaughtUp(world: World, name: QueueName): boolean {
  return world.queue(name)?.length === 0 && world.bus.queues[name]?.dropped === 0 && driverIsUp(world);
}

function statusRows({ statusStore }: World): { subject: string; counts: TaskCounts; owns(task: TaskInfo): boolean }[] {
  return [
    ...Object.entries(statusStore.stages).map(([key, counts]) => ({
      subject: `Stage ${key}`,
      counts,
      owns: (task: TaskInfo) => attemptKey(task.stage, task.stageAttempt) === key,
    })),
    ...Object.entries(statusStore.executors).map(([id, counts]) => ({
      subject: `The row of ${id}`,
      counts,
      owns: (task: TaskInfo) => task.executor === id,
    })),
  ];
}
