import { keysOf } from "../../checker/projection.ts";
import { SCHEDULER_LOCK } from "../../model/driver/locks.ts";
import { locationOf } from "../../model/driver/map-output-tracker.ts";
import { setsOfStage } from "../../model/driver/pool.ts";
import { keyOf } from "../../model/driver/task-set-manager.ts";
import { sortedEntries } from "../../model/kernel/collections.ts";
import { attemptKey } from "../../model/kernel/events.ts";
import type { TaskSetManager, World } from "../../model/world.ts";
import { invariant, never } from "../clause.ts";
import type { SparkInvariant } from "../invariant.ts";
import {
  executorOf,
  hasJobs,
  holdersOf,
  isDraining,
  outputIsLost,
  type ScheduledTask,
  successesOf,
  taskSets,
} from "./facts.ts";
import { eachTask, eachTaskSet } from "./subjects.ts";

export const coherentScheduler: SparkInvariant = invariant({
  name: "coherent-scheduler",
  description:
    "Between handlers the scheduler's records agree, no handler throws, and none gets past the scheduler's lock",
  appliesTo: hasJobs,
  clauses: [
    never("loop-throws", "failure", "A scheduler error shuts the SparkContext down", function* ({ dag }) {
      if (dag.error) yield `The DAG scheduler's loop threw ${dag.error}.`;
    }),
    never("stage-records", "failure", "The scheduler loses track of a stage or its job", stageRecordProblems),
    never("stage-not-submitted", "hang", "A running stage never gets tasks", function* (world) {
      const { stages, runningStages, effects } = world.dag;
      for (const { id, latestAttempt } of effects.length === 0 ? Object.values(stages) : []) {
        if (runningStages.includes(id) && !keysOf(world.scheduler.taskSets).includes(attemptKey(id, latestAttempt)))
          yield `Stage ${id} is running, but was never given to the task scheduler.`;
      }
    }),
    never("lock-bypassed", "failure", "Two threads change the task scheduler at once", lockProblems),
    never(
      "two-task-sets",
      "failure",
      "A stage runs two attempts at once",
      eachTaskSet((set, { scheduler }) => {
        // Of two attempts, one is not the first.
        if (set.attempt === 0 || set.isZombie || set.removed) return;
        const active = setsOfStage(scheduler, set.stage).filter(({ isZombie }) => !isZombie);
        if (active.length > 1) return "A stage has two active task sets.";
      }),
    ),
    never(
      "done-count",
      "hang",
      "A stage miscounts its finished tasks",
      eachTaskSet((set) => {
        const done = set.tasks.filter(({ successful }) => successful).length;
        if (done !== set.tasksSuccessful)
          return `${done} tasks of stage ${keyOf(set)} are done, but ${set.tasksSuccessful} are counted.`;
      }),
    ),
    never(
      "copies-too-few",
      "waste",
      "A running task is not counted, and may be run again",
      eachTask(({ name, task, running }) => {
        if (task.copiesRunning < running.length)
          return `${name} has ${running.length} copies running, but ${task.copiesRunning} counted.`;
      }),
    ),
    never(
      "copies-too-many",
      "hang",
      "A failed task counts as running, and is not retried",
      eachTask(({ name, task, tried }) => {
        if (task.copiesRunning > tried.filter(({ state }) => state !== "failed").length)
          return `${name} has a copy counted that has failed.`;
      }),
    ),
    never(
      "failure-count",
      "failure",
      "A task's failures are miscounted",
      eachTask(({ name, task, tried }) => {
        const blamed = tried.filter((attempt) => attempt.blamed).length;
        const mayBeReset = task.completedElsewhere || tried.some(({ state }) => state === "successful");
        if (task.failures > blamed || (task.failures < blamed && !mayBeReset))
          return `${name} has failed ${blamed} times, but ${task.failures} are counted.`;
      }),
    ),
    never(
      "done-elsewhere",
      "failure",
      "A task that never ran is taken as done",
      eachTask(({ name, set, task }, world) => {
        if (task.completedElsewhere && !computedElsewhere(world, set, task.partition))
          return `${name} is held as done by another stage attempt, which did not compute it.`;
      }),
    ),
    never(
      "safe-output-rerun",
      "failure",
      "A finished task is run again, though its output is safe",
      eachTask((each, world) => {
        const server =
          tracksOutput(each) && !each.task.successful && (serverOf(world, each) ?? newServerOf(world, each));
        if (server) return `${each.name} is to run again, but its output is safe on ${server}.`;
      }),
    ),
    never(
      "lost-output-kept",
      "failure",
      "A task whose output is lost is not run again",
      eachTask((each, world) => {
        if (tracksOutput(each) && each.task.successful && !serverOf(world, each) && !mayBeServed(world, each))
          return `${each.name} is held as done, but its output is known to be lost.`;
      }),
    ),
  ],
});

function* stageRecordProblems({ dag }: World): Iterable<string> {
  const { waitingStages, runningStages, failedStages, jobIdToStageIds } = dag;
  for (const id of [...waitingStages, ...runningStages, ...failedStages, ...Object.values(jobIdToStageIds).flat()])
    if (!dag.stages[id]) yield `The DAG scheduler names stage ${id}, which it has forgotten.`;
  for (const { id, jobIds } of Object.values(dag.stages)) {
    if (runningStages.includes(id) && waitingStages.includes(id)) yield `Stage ${id} is both waiting and running.`;
    for (const job of jobIds)
      if (!dag.activeJobs[job]) yield `Stage ${id} is kept for job ${job}, which is not active.`;
  }
}

/** A fetch failure and the kill of its server are one stretch under the lock, so no launch or result comes between. */
function* lockProblems(world: World): Iterable<string> {
  // Asked first, since each part that is read costs cache misses.
  if (!world.settings.killOnFetchFailure) return;
  const { jvm, scheduler } = world;
  if (jvm.schedulerUnderLock && inKeyOrder(jvm.schedulerUnderLock) !== inKeyOrder(scheduler))
    yield `Another thread changes the task scheduler, while the ${jvm.locks[SCHEDULER_LOCK]} holds its lock.`;
}

function inKeyOrder(state: object): string {
  return JSON.stringify(state, (_, value) =>
    value instanceof Object ? Object.fromEntries(sortedEntries(value)) : value,
  );
}

/** A zombie does not track lost output. */
function tracksOutput({ set, task }: ScheduledTask): boolean {
  return !set.isZombie && !task.completedElsewhere;
}

function serverOf(world: World, { set, tried }: ScheduledTask): string | undefined {
  return tried.find(({ state, info }) => state === "successful" && !outputIsLost(world, set, info))?.info.executor;
}

/** Where the driver lists the output, if its executor left only after moving it. */
function newServerOf(world: World, { tried }: ScheduledTask): string | undefined {
  return tried
    .filter(
      ({ info }) =>
        holdersOf(world, info).length > 0 && executorOf(world, info.executor)?.process.finishedDrain === true,
    )
    .map(({ info }) => locationOf(world.mapOutputs, info.id))
    .find((server) => server !== undefined && !world.scheduler.losses[server]);
}

/** A task set follows neither moved output nor a drained host's shuffle service. The DAG scheduler finds what is missing. */
function mayBeServed(world: World, { tried }: ScheduledTask): boolean {
  return tried.some(
    ({ info }) =>
      holdersOf(world, info).length > 0 || (world.settings.shuffleService && isDraining(world, info.executor)),
  );
}

function computedElsewhere(world: World, { stage, attempt }: TaskSetManager, partition: number): boolean {
  return taskSets(world).some(
    (other) =>
      other.stage === stage &&
      other.attempt !== attempt &&
      successesOf(other).some((done) => done.partition === partition),
  );
}
