import { keyOf } from "../../model/driver/task-set-manager.ts";
import { attemptKey } from "../../model/kernel/events.ts";
import { specOf } from "../../model/kernel/layout.ts";
import type { Output } from "../../model/kernel/scope.ts";
import type { TaskSetManager } from "../../model/kernel/state/driver.ts";
import type { World } from "../../model/world.ts";
import { invariant, never } from "../clause.ts";
import type { SparkInvariant } from "../invariant.ts";
import {
  announcedSuccess,
  attempts,
  coveredByCancel,
  driverIsUp,
  executorOf,
  fetchFailures,
  hasJobs,
  isComputed,
  jobsOfStage,
  type Success,
  servesLiveJob,
  specOfJob,
  successesFor,
  successesOf,
  taskSets,
} from "./facts.ts";
import { eachTaskSet } from "./subjects.ts";

export const earnedOutcome: SparkInvariant = invariant({
  name: "earned-outcome",
  description:
    "A job or stage succeeds when, and only when, every partition is computed, and otherwise ends exactly for a cancel, a failed fetch or a failure limit",
  appliesTo: hasJobs,
  clauses: [
    never("job-succeeds", "failure", "A job succeeds with part of its result missing", function* (world) {
      for (const job of jobsThat(world, "succeeded")) {
        const spec = specOfJob(world, job);
        if (!isComputed(world, spec.mapStage ? { shuffle: spec.mapStage } : { job, spec }))
          yield `Job ${job} succeeded with a partition missing.`;
      }
    }),
    never("job-cancelled", "failure", "A job that nobody cancelled ends as cancelled", function* (world) {
      for (const job of jobsThat(world, "cancelled")) {
        if (!coveredByCancel(world, job) && driverIsUp(world) && !world.dag.error)
          yield `Job ${job} ended as cancelled, though no cancel covers it.`;
      }
    }),
    never("job-fails", "failure", "A job fails before any failure limit is reached", function* (world) {
      for (const job of jobsThat(world, "failed")) {
        if (!taskSets(world).some((set) => reachedLimit(world, set)) && !cannotSucceed(world, job))
          yield `Job ${job} failed, though nothing had failed too often.`;
      }
    }),
    never("job-end-differs", "misreport", "Listeners and the caller get different outcomes", function* (world) {
      for (const [job, { results }] of Object.entries(world.history.jobs)) {
        const told = results[0] && world.callers[Number(job)];
        if (results[0] !== told) yield `JobEnd says that job ${job} ${results[0]}, but its caller was told: ${told}.`;
      }
    }),
    never("stage-succeeds", "failure", "A stage completes with part of its output missing", function* (world) {
      for (const [key, { failed }] of Object.entries(world.history.stages)) {
        const set = failed === false ? world.scheduler.taskSets[key] : undefined;
        if (set && !isComputed(world, set.output) && isBetweenHandlers(world))
          yield `Stage ${key} completed with a partition missing.`;
        // A retry can be completed by what an earlier attempt computes.
        if (set?.attempt === 0 && set.tasks.some(({ successful }) => !successful) && isBetweenHandlers(world))
          yield `Stage ${key} completed, while a task of it has yet to be run again.`;
      }
    }),
    never("stage-fails", "failure", "A stage fails for no reason", function* (world) {
      for (const [key, { failed }] of Object.entries(world.history.stages)) {
        if (!failed || fetchFailures(world).some(({ info }) => attemptKey(info.stage, info.stageAttempt) === key))
          continue;
        if (servesLiveJob(world, Number.parseInt(key, 10)) && isBetweenHandlers(world))
          yield `Stage ${key} failed, though its job goes on and no fetch failed.`;
      }
    }),
    // The other direction. That a cancel ends its jobs is `cancel-is-final`.
    never("job-success-withheld", "hang", "A job goes on after all its results are in", function* (world) {
      for (const job of jobsThat(world, "waiting")) {
        const output = { job, spec: specOfJob(world, job) };
        if (areAllAccepted(world, output, successesFor(world.scheduler.taskSets, job)) && isSettled(world))
          yield `Every result of job ${job} has been taken in, but the job has not succeeded.`;
      }
    }),
    never(
      "job-failure-withheld",
      "hang",
      "A job goes on past a failure limit",
      eachTaskSet((set, world) => {
        const { stage, output, attempt, tasks, priority: job } = set;
        const { maxTaskFailures, maxStageAttempts } = world.settings;
        // A map stage's count starts again when it succeeds.
        if (
          "job" in output &&
          attempt >= maxStageAttempts &&
          attempt - excusedFailures(world, stage) >= maxStageAttempts
        )
          return `Stage ${keyOf(set)} is past the limit on stage attempts.`;
        // An abort spares the jobs of a map stage that another attempt has completed.
        if (!tasks.some(({ failures }) => failures >= maxTaskFailures) || ("shuffle" in output && attempt > 0)) return;
        if (world.callers[job] === "waiting" && world.dagEvents.length === 0 && isSettled(world))
          return `A task of stage ${keyOf(set)} has used up its failures, but job ${job} has not failed.`;
      }),
    ),
    never("stage-success-withheld", "hang", "A stage stays active after all its tasks succeeded", function* (world) {
      // A loss makes finished tasks pending again.
      if (Object.keys(world.scheduler.losses).length > 0) return;
      for (const [key, { completions }] of Object.entries(world.history.stages)) {
        const set = completions === 0 && world.scheduler.taskSets[key];
        if (
          set &&
          areAllAccepted(world, set.output, successesOf(set)) &&
          fetchFailures(world).length === 0 &&
          isSettled(world)
        )
          yield `Every task of stage ${key} has succeeded, but the stage has not completed.`;
      }
    }),
    never("stage-failure-withheld", "hang", "A stage stays active after it failed to fetch", function* (world) {
      for (const { info } of fetchFailures(world)) {
        const key = attemptKey(info.stage, info.stageAttempt);
        if (world.history.stages[key]?.completions === 0 && isSettled(world))
          yield `A task of stage ${key} failed to fetch, but the stage has not failed.`;
      }
    }),
  ],
});

function jobsThat({ callers }: World, outcome: World["callers"][number]): number[] {
  return callers.flatMap((told, job) => (told === outcome ? [job] : []));
}

function isBetweenHandlers({ dag }: World): boolean {
  return dag.effects.length === 0;
}

/** Whether the DAG scheduler works, and has done all that follows from the events that it has taken. */
function isSettled(world: World): boolean {
  return isBetweenHandlers(world) && !world.dag.error && driverIsUp(world);
}

/** Whether the DAG scheduler has announced one of these successes for each partition of the output. */
function areAllAccepted(world: World, output: Output, successes: readonly Success[]): boolean {
  const { tasks } = specOf(world, output);
  // Asked first, since it needs no history.
  if (successes.length < Math.max(1, tasks)) return false;
  const accepted = successes.filter(({ info }) => announcedSuccess(world, info));
  return new Set(accepted.map(({ partition }) => partition)).size === tasks;
}

/** Spark gives up at once where a retry would fail in the same way. */
function cannotSucceed(world: World, job: number): boolean {
  const specs = [specOfJob(world, job)];
  for (const { reads = [] } of specs) specs.push(...reads.map((shuffle) => specOf(world, { shuffle })));
  if (
    specs.some(
      ({ result = "indirect", unserializable, oversized }) => result !== "indirect" || unserializable || oversized,
    )
  )
    return true;
  return attempts(world).some(
    ({ info }) =>
      jobsOfStage(world, info.stage).includes(job) &&
      executorOf(world, info.executor)?.executor.fates[info.id] === "threw-unretriable",
  );
}

function reachedLimit({ settings }: World, { tasks, attempt }: TaskSetManager): boolean {
  return attempt + 1 >= settings.maxStageAttempts || tasks.some(({ failures }) => failures >= settings.maxTaskFailures);
}

/** Under `spark.stage.ignoreDecommissionFetchFailure`, a fetch from an executor that is to drain may fail for free. */
function excusedFailures(world: World, stage: number): number {
  if (!world.settings.decommission.ignoreFetchFailure) return 0;
  const drains = world.backend.drainOrders ?? {};
  return fetchFailures(world).filter(
    ({ info, server }) => info.stage === stage && server !== undefined && server in drains,
  ).length;
}
