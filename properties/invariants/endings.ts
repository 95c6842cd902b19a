/** Nothing is ended without a reason. Without these, a Spark that killed everything would keep most other promises. */

import { match } from "ts-pattern";
import { flatProjection } from "../../checker/projection.ts";
import type { TaskId } from "../../model/kernel/events.ts";
import type { StopCause } from "../../model/kernel/state/executor.ts";
import type { ExecutorWorld, TaskSetManager, World } from "../../model/world.ts";
import { invariant, never, neverForGood } from "../clause.ts";
import type { SparkInvariant } from "../invariant.ts";
import { EXIT_CODE_CLAUSES } from "./exit-codes.ts";
import {
  type Assigned,
  allows,
  attempts,
  attemptsAt,
  executorOf,
  fetchFailures,
  hasJobs,
  isDraining,
  jobsOfStage,
  outputIsLost,
  reaperCanEndExecutors,
  servesLiveJob,
  specOfJob,
  tasksWithFate,
} from "./facts.ts";
import { goesWithItsPod, podIsUnneeded } from "./kubernetes-facts.ts";
import { eachAttempt, eachExecutor } from "./subjects.ts";
import { containerIsEnding, lostAnAm, takenByYarn } from "./yarn-facts.ts";

export const earnedKill: SparkInvariant = invariant({
  name: "earned-kill",
  description:
    "A task is killed only if no live job needs it or a user asks, and is interrupted only if that was asked or its copy won",
  appliesTo: hasJobs,
  clauses: [
    never(
      "executor-kills",
      "failure",
      "An executor kills a task unasked",
      eachExecutor(({ id, executor }, world) => {
        const flagged = Object.keys(executor.runningTasks).filter((task) => executor.runningTasks[task]?.killed);
        for (const task of [...flagged, ...tasksWithFate(executor, "killed")]) {
          if (!killOf(world, task)) return `${id} killed ${task}, though the driver issued no kill.`;
        }
      }),
    ),
    never(
      "executor-interrupts",
      "failure",
      "An executor interrupts a task unasked",
      eachExecutor(({ id, executor }, world) => {
        for (const [task, { interrupted }] of Object.entries(executor.runningTasks)) {
          if (interrupted && killOf(world, task) !== "interrupt")
            return `${id} interrupted ${task}, though the driver asked for no interrupt.`;
        }
      }),
    ),
    never(
      "driver-kills",
      "failure",
      "A task that a running job needs is killed",
      eachAttempt((attempt, world) => {
        const { id, stage } = attempt.info;
        if (attempt.kill && servesLiveJob(world, stage) && wasKilledForItsJobs(world, attempt))
          return `The driver killed ${id}, which a live job needs.`;
      }),
    ),
    never(
      "driver-interrupts",
      "failure",
      "A task is interrupted against interruptOnCancel",
      eachAttempt((attempt, world) => {
        const { info, kill } = attempt;
        const wantsInterrupt = (job: number): boolean =>
          specOfJob(world, job).interruptOnCancel ?? world.settings.interruptOnCancel;
        if (
          kill === "interrupt" &&
          !jobsOfStage(world, info.stage).some(wantsInterrupt) &&
          wasKilledForItsJobs(world, attempt)
        )
          return `The driver interrupts ${info.id}, though no job asked for that.`;
      }),
    ),
  ],
});

const issuedKills = flatProjection(({ attempts }: TaskSetManager) =>
  Object.values(attempts).flatMap(({ info, kill }) => (kill ? [{ kill, task: info.id }] : [])),
);

function killOf({ scheduler }: World, task: TaskId): Assigned["kill"] {
  return issuedKills(scheduler.taskSets).find((issued) => issued.task === task)?.kill;
}

/** Whether neither a user's own kill nor a copy's win accounts for a killed attempt. */
function wasKilledForItsJobs(world: World, { info, set }: Assigned): boolean {
  if (allows(world.scope, "killTaskAttempt")) return false;
  // A handler that is under way kills first, and tells the job's caller last.
  if (world.dag.effects.length > 0) return false;
  return !attemptsAt(set, info.index).some((other) => other.info.id !== info.id && won(world, set, other.info));
}

/** An attempt that had already been given up wins nothing, if what it wrote went with its executor. */
function won(world: World, set: Assigned["set"], info: Assigned["info"]): boolean {
  const givenUp = (world.history.tasks[info.id]?.outcomes[0]?.type ?? "Success") !== "Success";
  if (givenUp && outputIsLost(world, set, info)) return false;
  return executorOf(world, info.executor)?.executor.fates[info.id] === "finished";
}

export const earnedExit: SparkInvariant = invariant({
  name: "earned-exit",
  description:
    "An executor stops, and the driver gives it up, only for a reason; once it has one, it goes, with an exit code that tells an orderly stop from a failure",
  clauses: [
    never("stops-without-cause", "failure", "An executor stops for no reason", function* (world) {
      for (const executor of world.executors) {
        for (const cause of [executor.process.stopCause, executor.process.exit?.cause]) {
          if (cause !== undefined && !hasHappened(world, executor, cause))
            yield `${executor.id} stops by ${cause}, which never happened.`;
        }
      }
    }),
    ...EXIT_CODE_CLAUSES,
    never("expired-while-well", "failure", "An executor times out although it sends heartbeats", function* (world) {
      for (const executor of world.executors) {
        if (world.backend.expired[executor.id] && !isSilent(executor))
          yield `The driver expires ${executor.id}, whose heartbeats arrive.`;
      }
    }),
    never("lost-while-well", "failure", "A healthy executor is taken for lost", function* (world) {
      for (const executor of world.executors) {
        if (
          world.scheduler.losses[executor.id] &&
          !isSilent(executor) &&
          !executor.process.workerLost &&
          !takenByYarn(world, executor.id) &&
          !containerIsEnding(world, executor.id) &&
          !goesWithItsPod(world, executor.id) &&
          executor.process.finishedDrain !== true
        )
          yield `The driver takes ${executor.id} for lost, but it is well.`;
      }
    }),
    never("released-while-busy", "failure", "An executor is released as idle while it runs a task", function* (world) {
      for (const id of Object.keys(world.allocation.releases)) {
        // A drain lets a task finish.
        if (Object.values(world.scheduler.taskIdToExecutorId).includes(id) && !isDraining(world, id))
          yield `The driver releases ${id} as idle, though a task holds a core there.`;
      }
    }),
    never("killed-without-cause", "failure", "The driver kills an executor for no reason", function* (world) {
      for (const id of Object.keys(world.backend.killed)) {
        if (world.backend.expired[id] || id in world.allocation.releases) continue;
        if (isDraining(world, id) && world.settings.decommission.forceKillTimeout < Infinity) continue;
        if (!world.settings.killOnFetchFailure || !servedFailedFetch(world, id))
          yield `The driver has ${id} killed, though it is not idle, silent or excluded.`;
      }
    }),
    neverForGood("outlives-worker", "hang", "An executor runs on after its worker has died", function* (world) {
      for (const { id, process } of notStopping(world)) {
        if (process.workerLost) yield `The worker of ${id} is gone, but the executor never begins to stop.`;
      }
    }),
    neverForGood("outlives-removal", "hang", "An executor runs on after the driver gave it up", function* (world) {
      for (const { id } of notStopping(world)) {
        if (world.backend.killed[id] || world.scheduler.losses[id])
          yield `The driver has given up ${id}, which never begins to stop.`;
      }
    }),
  ],
});

function isSilent(host: ExecutorWorld): boolean {
  return host.process.life === "frozen" || host.executor.shutdown;
}

function notStopping({ executors }: World): ExecutorWorld[] {
  return executors.filter(({ process }) => process.life === "running" && !process.stopCause);
}

function hasHappened(world: World, { id, process, executor }: ExecutorWorld, cause: StopCause): boolean {
  return match(cause)
    .with("signal", "sigkill", (type) => allows(world.scope, type))
    .with("refused", () => !(id in world.backend.freeCores || id in world.scheduler.losses))
    .with("out-of-threads", () => tasksWithFate(executor, "refused").length > 0)
    .with("preemption", () => takenByYarn(world, id) === "preempted")
    .with("memory-limit", () =>
      world.clusterManager === "yarn" ? takenByYarn(world, id) === "over-memory" : allows(world.scope, "memoryKill"),
    )
    .with("deletion", () => allows(world.scope, "podDeletion", "forcedPodDeletion"))
    .with("eviction", () => allows(world.scope, "eviction"))
    .with("start-failure", () => allows(world.scope, "podStartFailure"))
    .with("pod-cleanup", () => podIsUnneeded(world, id))
    .with("grace-period", () => world.cluster.executors[id] !== "granted")
    .with("am-loss", () => lostAnAm(world))
    .with("decommission", () => isDraining(world, id))
    .with(
      "out-of-memory",
      () => world.scope.outside?.some((event) => event.type === "taskFailure" && event.error === "fatal") ?? false,
    )
    .with("worker-loss", () => process.workerLost)
    .with("driver-loss", () => world.jvm.life === "lost" || world.jvm.life === "stopped")
    .with("stop-command", () => world.backend.stopped || id in world.scheduler.losses)
    .with("driver-request", () => id in world.backend.killed)
    .with(
      "reaper",
      () => reaperCanEndExecutors(world) && attempts(world).some(({ info, kill }) => kill && info.executor === id),
    )
    .exhaustive();
}

/** The scheduler excludes a server before the DAG scheduler announces the failure. */
function servedFailedFetch(world: World, id: string): boolean {
  const queued = world.dagEvents.flatMap((event) =>
    event.type === "CompletionEvent" && event.reason.type === "FetchFailed" ? [event.reason] : [],
  );
  return [...queued, ...fetchFailures(world)].some(({ server }) => server === id);
}
