import { range } from "../../model/kernel/collections.ts";
import { describeCancel } from "../../model/kernel/describe.ts";
import { specOf } from "../../model/kernel/layout.ts";
import type { World } from "../../model/world.ts";
import { invariant, never, neverForGood } from "../clause.ts";
import type { SparkInvariant } from "../invariant.ts";
import {
  type Assigned,
  allowsCancel,
  attemptsAt,
  covers,
  driverIsUp,
  hasJobs,
  jobsOfStage,
  reaperCanEndExecutors,
  runners,
  runningAttempts,
  servesLiveJob,
  specOfJob,
} from "./facts.ts";
import { eachAttempt, eachTaskSet } from "./subjects.ts";

export const cancelledJobLeavesNoRunningTasks: SparkInvariant = invariant({
  name: "cancelled-job-leaves-no-running-tasks",
  description: "After a job is cancelled, every attempt run for it stops without its body having to finish",
  appliesTo: allowsCancel,
  clauses: [
    neverForGood("task-runs-on", "waste", "A cancelled job's tasks keep their cores", function* (world) {
      if (!world.callers.includes("cancelled")) return;
      for (const { info } of runningAttempts(world)) {
        const cancelled = jobsOfStage(world, info.stage).find((job) => world.callers[job] === "cancelled");
        if (cancelled === undefined || servesLiveJob(world, info.stage)) continue;
        yield `Job ${cancelled} is cancelled, but ${info.id} runs on and keeps its core on ${info.executor}.`;
      }
    }),
  ],
});

export const killsLand: SparkInvariant = invariant({
  name: "kills-land",
  description: "Once the driver issues a kill that a task can heed, the attempt stops and frees its slot",
  appliesTo: hasJobs,
  clauses: [
    neverForGood(
      "task-runs-on",
      "waste",
      "A killed task keeps running",
      eachAttempt((attempt, world) => {
        const { id, executor } = attempt.info;
        if (attempt.kill && driverIsUp(world) && isRunning(world, id) && canBeStopped(world, attempt))
          return `The driver killed ${id}, but it runs on in ${executor}.`;
      }),
    ),
    neverForGood(
      "slot-not-freed",
      "waste",
      "A killed task's core is never used again",
      eachAttempt(({ info, kill }, world) => {
        if (kill && driverIsUp(world) && world.scheduler.taskIdToExecutorId[info.id] && !isRunning(world, info.id))
          return `The driver killed ${info.id}, but its slot is never freed.`;
      }),
    ),
  ],
});

function isRunning(world: World, task: string): boolean {
  return runners(world).some(({ id }) => id === task);
}

function canBeStopped(world: World, { set, kill }: Assigned): boolean {
  if (reaperCanEndExecutors(world)) return true;
  const behaviour = specOf(world, set.output).behaviour ?? "cooperative";
  return behaviour === "cooperative" || (behaviour === "blocked" && kill === "interrupt");
}

export const noOrphans: SparkInvariant = invariant({
  name: "no-orphans",
  description:
    "At rest, a kill has been issued for every running attempt that serves no live job or that a copy has beaten",
  appliesTo: hasJobs,
  clauses: [
    neverForGood(
      "serves-no-job",
      "waste",
      "A task that no job needs is never killed",
      eachAttempt(({ info, kill }, world) => {
        if (!kill && !servesLiveJob(world, info.stage) && driverIsUp(world) && isRunning(world, info.id))
          return `No live job needs ${info.id}, and nobody killed it.`;
      }),
    ),
    neverForGood(
      "beaten-by-copy",
      "waste",
      "A task runs on after its copy has won",
      eachAttempt(({ info, set, kill }, world) => {
        const beaten = attemptsAt(set, info.index).some(
          (copy) =>
            copy.info.speculative !== info.speculative &&
            copy.state === "successful" &&
            !world.scheduler.losses[copy.info.executor],
        );
        if (beaten && !kill && driverIsUp(world) && isRunning(world, info.id))
          return `A copy has beaten ${info.id}, and nobody killed it.`;
      }),
    ),
  ],
});

export const cancelIsFinal: SparkInvariant = invariant({
  name: "cancel-is-final",
  description: "Once a cancel is processed, every job that it covers has ended, and nothing more is assigned for it",
  appliesTo: allowsCancel,
  clauses: [
    never("job-goes-on", "waste", "A job survives the call that cancels it", function* (world) {
      for (const { job, call } of coveredJobs(world)) {
        if (world.callers[job] === "waiting") yield `${call} has been processed, but job ${job} has not ended.`;
      }
    }),
    never("job-starts", "waste", "A job starts in a group that is cancelled for good", function* (world) {
      for (const { job, call, cameLater } of coveredJobs(world)) {
        if (cameLater && world.history.jobs[job]) yield `Job ${job} was started after ${call}.`;
      }
    }),
    never(
      "stage-gets-cores",
      "waste",
      "A cancelled job can still launch tasks",
      eachTaskSet(({ stage, isZombie }, world) => {
        if (isZombie || servesLiveJob(world, stage)) return;
        for (const { job } of coveredJobs(world)) {
          if (world.callers[job] === "cancelled" && jobsOfStage(world, stage).includes(job) && driverIsUp(world))
            return `Job ${job} is cancelled, but its stage ${stage} can still be given cores.`;
        }
      }),
    ),
  ],
});

/** The jobs that a processed cancel covers, judged between the DAG scheduler's handlers. */
function* coveredJobs(world: World): Iterable<{ job: number; call: string; cameLater: boolean }> {
  const { dag } = world;
  if (dag.effects.length > 0) return;
  for (const cancel of dag.cancelsSeen) {
    for (const job of range(dag.jobsSeen)) {
      if (covers(cancel, job, specOfJob(world, job)))
        yield { job, call: describeCancel(cancel.request), cameLater: job >= cancel.jobsSeen };
    }
  }
}
