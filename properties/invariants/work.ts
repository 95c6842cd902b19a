import { keyOf } from "../../model/driver/task-set-manager.ts";
import { specOf } from "../../model/kernel/layout.ts";
import type { TaskSetManager, World } from "../../model/world.ts";
import { invariant, never, neverForGood } from "../clause.ts";
import type { SparkInvariant } from "../invariant.ts";
import {
  announcedSuccess,
  deservesCopy,
  driverIsUp,
  fetchFailures,
  hasJobs,
  isComputed,
  outputIsLost,
} from "./facts.ts";
import { eachTask, eachTaskSet } from "./subjects.ts";

export const noNeedlessWork: SparkInvariant = invariant({
  name: "no-needless-work",
  description: "Work starts only when its input is there, and is repeated only for a reason and within its limit",
  appliesTo: hasJobs,
  clauses: [
    never(
      "stage-retried",
      "failure",
      "A stage is run again though nothing of it was lost",
      eachTaskSet((set, world) => {
        if (set.attempt > 0 && !hasCauseToRetry(world, set))
          return `Stage ${keyOf(set)} is a retry, though nothing of it was lost.`;
      }),
    ),
    never(
      "past-max-failures",
      "waste",
      "A task is retried past spark.task.maxFailures",
      eachTaskSet((set, { settings }) => {
        if (!set.isZombie && set.tasks.some(({ failures }) => failures >= settings.maxTaskFailures))
          return `Stage ${keyOf(set)} goes on, though a task has used up its failures.`;
      }),
    ),
    never(
      "before-input",
      "failure",
      "A stage starts before its input is computed",
      eachTaskSet((set, world) => {
        if (specOf(world, set.output).reads?.some((shuffle) => !isComputed(world, { shuffle })))
          return `Stage ${keyOf(set)} was submitted before its input was computed.`;
      }),
    ),
    never(
      "copies-together",
      "waste",
      "A task and its copy run on one executor",
      eachTask(({ name, running }) => {
        if (running.length > 1 && new Set(running.map(({ info }) => info.executor)).size < running.length)
          return `${name} has two copies on one executor.`;
      }),
    ),
    never(
      "second-copy",
      "waste",
      "A task gets more than one copy",
      eachTask(({ name, set, index, running }) => {
        if (running.length > 2) return `${name} runs ${running.length} times at once.`;
        if (running.length === 2 && set.speculatableTasks.includes(index)) return `${name} is to get a second copy.`;
      }),
    ),
    never(
      "task-rerun",
      "failure",
      "A task is run again though nothing of it was lost",
      eachTask(({ name, set, tried }, world) => {
        const originals = tried.filter(({ info }) => !info.speculative);
        if (originals.length < 2) return;
        const kept = originals.filter(
          ({ state, info }) =>
            state === "running" || (!outputIsLost(world, set, info) && announcedSuccess(world, info)),
        );
        if (kept.length > 1) return `${name} is run again, though nothing of it was lost.`;
      }),
    ),
    never(
      "copy-of-fast-task",
      "waste",
      "A task that is not slow gets a copy",
      eachTask(({ name, set, index, task, tried }, world) => {
        const speculated = set.speculatableTasks.includes(index) || tried.some(({ info }) => info.speculative);
        if (speculated && !deservesCopy(world, set, task.partition))
          return `${name} gets a copy, with nothing to call it slow by.`;
      }),
    ),
  ],
});

/** A result stage is retried only when it fails to fetch; a map stage also when its own output may be gone. */
function hasCauseToRetry(world: World, { stage, attempt, output }: TaskSetManager): boolean {
  if ("job" in output)
    return fetchFailures(world).some(({ info }) => info.stage === stage && info.stageAttempt === attempt - 1);
  const { losses, awaitingLossReason } = world.scheduler;
  return Object.keys({ ...losses, ...awaitingLossReason }).length > 0 || fetchFailures(world).length > 0;
}

export const coresAddUp: SparkInvariant = invariant({
  name: "cores-add-up",
  description:
    "No more executors are granted than were asked for, each runs tasks only once ready and within its cores, and at rest the backend knows how many are free",
  appliesTo: hasJobs,
  clauses: [
    never("too-many-executors", "waste", "More executors run than were asked for", function* ({ cluster, settings }) {
      const granted = Object.values(cluster.executors).filter((state) => state === "granted").length;
      if (!settings.dynamicAllocation && granted > cluster.executorLimit)
        yield `The application has ${granted} executors, and asked for ${cluster.executorLimit}.`;
    }),
    never("task-before-ready", "failure", "A task reaches an executor that is not ready", function* ({ executors }) {
      for (const { id, executor } of executors) {
        if (!executor.constructed && Object.keys(executor.runningTasks).length > 0)
          yield `A task runs on ${id} before it is ready.`;
      }
    }),
    never("too-many-tasks", "waste", "An executor runs more tasks than it has cores", function* ({ executors, scope }) {
      for (const { id, executor } of executors) {
        if (Object.keys(executor.runningTasks).length > (scope.cores ?? 1))
          yield `More tasks run on ${id} than it has cores.`;
      }
    }),
    neverForGood("free-cores", "waste", "The driver miscounts an executor's free cores", function* (world) {
      if (!driverIsUp(world)) return;
      for (const [id, free] of Object.entries(world.backend.freeCores)) {
        const used = Object.values(world.scheduler.taskIdToExecutorId).filter((host) => host === id).length;
        if (free + used !== (world.scope.cores ?? 1))
          yield `The backend counts ${free} free cores on ${id}, with ${used} in use.`;
      }
    }),
  ],
});
