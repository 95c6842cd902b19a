/** What is really so in a state, for invariants and witnesses to hold Spark's own records against. */

import { match } from "ts-pattern";
import { flatProjection, projection, valuesOf } from "../../checker/projection.ts";
import { keyOf } from "../../model/driver/task-set-manager.ts";
import { entry, memoised } from "../../model/kernel/collections.ts";
import type { TaskEndReason, TaskId, TaskInfo } from "../../model/kernel/events.ts";
import { isHostLoss } from "../../model/kernel/events.ts";
import { specOf } from "../../model/kernel/layout.ts";
import type { JobProperties, Output, OutsideEvent, Scope, Submission } from "../../model/kernel/scope.ts";
import { CANCEL_TYPES } from "../../model/kernel/scope.ts";
import type { TaskFate, TaskRunner } from "../../model/kernel/state/executor.ts";
import type { TaskRecord } from "../../model/kernel/state/status.ts";
import type { Attempt, Dag, ExecutorWorld, Scheduler, TaskSetManager, World } from "../../model/world.ts";

export interface Assigned extends Attempt {
  readonly set: TaskSetManager;
}

// Many clauses ask for one fact, and equal values in a state are the same frozen object.
export const attemptsOfSet: (set: TaskSetManager) => readonly Assigned[] = memoised((set) =>
  Object.values(set.attempts).map((attempt) => ({ set, ...attempt })),
);

/** Every stage attempt so far. */
export function taskSets({ scheduler }: World): readonly TaskSetManager[] {
  return valuesOf(scheduler.taskSets);
}

/** What listeners were told of each attempt. */
export function announcedTasks({ history }: World): readonly TaskRecord[] {
  return valuesOf(history.tasks);
}

/** Every attempt that the driver ever assigned. */
export function attempts(world: World): readonly Assigned[] {
  return taskSets(world).flatMap(attemptsOfSet);
}

export interface ScheduledTask {
  /** "Task 0 of stage 1.0" */
  readonly name: string;
  readonly set: TaskSetManager;
  readonly index: number;
  readonly task: TaskSetManager["tasks"][number];
  readonly tried: readonly Attempt[];
  readonly running: readonly Attempt[];
}

export const tasksOfSet: (set: TaskSetManager) => readonly ScheduledTask[] = memoised((set) =>
  set.tasks.map((task, index) => {
    const tried = attemptsAt(set, index);
    const running = tried.filter(({ state }) => state === "running");
    return { name: `Task ${index} of stage ${keyOf(set)}`, set, index, task, tried, running };
  }),
);

/** The task threads that are using a core. */
export function runners({ executors }: World): (TaskRunner & { id: TaskId; executor: ExecutorWorld })[] {
  return executors
    .filter(({ process }) => process.life === "running")
    .flatMap((executor) =>
      Object.entries(executor.executor.runningTasks).map(([id, runner]) => ({ id, executor, ...runner })),
    );
}

export function runningAttempts(world: World): Assigned[] {
  const ids = runners(world).map(({ id }) => id);
  return ids.length === 0 ? [] : attempts(world).filter(({ info }) => ids.includes(info.id));
}

/** How many tasks wait for a core, and how many speculative copies do. */
export function waitingTasks(world: World): { pending: number; copies: number } {
  const waiting = { pending: 0, copies: 0 };
  for (const { tasks, speculatableTasks, isZombie } of taskSets(world)) {
    for (const [index, { successful, copiesRunning }] of tasks.entries()) {
      if (isZombie || successful) continue;
      if (copiesRunning === 0) waiting.pending += 1;
      if (speculatableTasks.includes(index)) waiting.copies += 1;
    }
  }
  return waiting;
}

export function executorOf({ executors }: World, id: string): ExecutorWorld | undefined {
  return executors.find((executor) => executor.id === id);
}

const tasksByFate = projection((fate: TaskFate, wanted: TaskFate, task) => (fate === wanted ? task : undefined));

/** The attempts that ended on an executor in this way. */
export function tasksWithFate({ fates }: ExecutorWorld["executor"], fate: TaskFate): readonly TaskId[] {
  return tasksByFate(fates, fate);
}

/** The jobs that have used a stage, ended ones included. */
export function jobsOfStage({ history }: World, stage: number): number[] {
  const { jobs } = history;
  const users: number[] = [];
  for (const job in jobs) if (jobs[Number(job)]?.stages.includes(stage)) users.push(Number(job));
  return users;
}

/** A job is live from the call that submits it until its caller has an outcome. */
export function liveJobs({ callers }: World): number[] {
  return callers.flatMap((outcome, job) => (outcome === "waiting" ? [job] : []));
}

export function servesLiveJob(world: World, stage: number): boolean {
  return jobsOfStage(world, stage).some((job) => world.callers[job] === "waiting");
}

/** Each call's contract, by Spark's documentation. */
export function covers(cancel: Dag["cancelsSeen"][number], job: number, spec: JobProperties): boolean {
  const { request, jobsSeen, jobsOfStage: users = [] } = cancel;
  const submittedBefore = job < jobsSeen;
  return match(request)
    .with({ type: "cancelJob" }, (named) => submittedBefore && named.job === job)
    .with({ type: "cancelStage" }, () => users.includes(job))
    .with({ type: "cancelJobGroup" }, ({ group }) => submittedBefore && spec.group === group)
    .with({ type: "cancelJobGroupAndFutureJobs" }, ({ group }) => spec.group === group)
    .with({ type: "cancelJobsWithTag" }, ({ tag }) => submittedBefore && (spec.tags?.includes(tag) ?? false))
    .with({ type: "cancelAllJobs" }, () => submittedBefore)
    .exhaustive();
}

/** A job that has been submitted, whether the scope lists it or a query made it. */
export function specOfJob(world: World, job: number): Submission {
  return world.scope.jobs[job] ?? entry(world.submissions, job);
}

export function coveredByCancel(world: World, job: number): boolean {
  return world.dag.cancelsSeen.some((cancel) => covers(cancel, job, specOfJob(world, job)));
}

/** A driver that has stopped or died owes nothing more to tasks and listeners. */
export function driverIsUp({ jvm }: World): boolean {
  return jvm.life === "running";
}

export function hasJobs({ jobs, queries = [] }: Scope): boolean {
  return jobs.length + queries.length > 0;
}

export function allows({ outside = [] }: Scope, ...types: OutsideEvent["type"][]): boolean {
  return outside.some(({ type }) => types.includes(type));
}

export function allowsCancel(scope: Scope): boolean {
  // A query can cancel its own jobs.
  return allows(scope, ...CANCEL_TYPES, "killLink") || Boolean(scope.queries?.length);
}

export function allocatesDynamically({ queues = [] }: Scope): boolean {
  return queues.includes("executorManagement");
}

export function isAllocating({ settings, scope }: World): boolean {
  return settings.dynamicAllocation && allocatesDynamically(scope);
}

export function hasStatusStore({ queues = [] }: Scope): boolean {
  return queues.includes("appStatus");
}

type FetchFailure = Extract<TaskEndReason, { type: "FetchFailed" }> & { readonly info: TaskInfo };

const fetchFailuresIn = flatProjection(({ info, outcomes }: TaskRecord): FetchFailure[] =>
  outcomes.flatMap((outcome) => (outcome.type === "FetchFailed" ? [{ ...outcome, info }] : [])),
);

/** The fetch failures that the driver has announced, each with the attempt that met it. */
export function fetchFailures({ history }: World): readonly FetchFailure[] {
  return fetchFailuresIn(history.tasks);
}

/** Whether a running task may be called slow, by Spark's documentation of the `spark.speculation` settings. */
export function deservesCopy(world: World, { output, tasks, attempts }: TaskSetManager, partition: number): boolean {
  const { settings, scope } = world;
  if (!settings.speculation || specOf(world, output).stragglers?.includes(partition) === false) return false;
  if (settings.speculatesByDuration && tasks.length <= (scope.cores ?? 1)) return true;
  const done = Object.values(attempts).filter(({ state }) => state === "successful").length;
  return done > 0 && done >= Math.floor(settings.speculationQuantile * tasks.length);
}

export interface Success {
  readonly info: TaskInfo;
  readonly partition: number;
}

export const successesOf: (set: TaskSetManager) => readonly Success[] = memoised(({ attempts, tasks }) =>
  Object.values(attempts)
    .filter(({ state }) => state === "successful")
    .map(({ info }) => ({ info, partition: entry(tasks, info.index).partition })),
);

/** Whether each partition has been computed at some time, by any stage attempt. */
export function isComputed(world: World, output: Output): boolean {
  return partitionsComputed(world.scheduler.taskSets, nameOf(output)) === specOf(world, output).tasks;
}

const partitionsComputed = projection(
  (set: TaskSetManager, name: number | string) =>
    nameOf(set.output) === name ? successesOf(set).map(({ partition }) => partition) : undefined,
  (partitions) => new Set(partitions.flat()).size,
);

/** The successes of every stage attempt that computes one output: a job's result by its id, or a shuffle by its name. */
export const successesFor: (sets: Scheduler["taskSets"], name: number | string) => readonly Success[] = flatProjection(
  (set: TaskSetManager, name: number | string) => (nameOf(set.output) === name ? successesOf(set) : []),
);

function nameOf(output: Output): number | string {
  return "job" in output ? output.job : output.shuffle;
}

/** A success that follows another outcome of the same attempt is for `one-outcome` to judge. */
export function announcedSuccess({ history }: World, { id }: Pick<TaskInfo, "id">): boolean {
  return history.tasks[id]?.outcomes[0]?.type === "Success";
}

/** One task's attempts. Not the reducer's `attemptsOf`, so that a mistake there cannot cancel out. */
export function attemptsAt({ attempts }: TaskSetManager, index: number): Attempt[] {
  return Object.values(attempts).filter(({ info }) => info.index === index);
}

/** Whether the scheduler knows that what an attempt wrote has gone with its executor. */
export function outputIsLost(
  { settings, scheduler }: World,
  { output }: TaskSetManager,
  { executor }: TaskInfo,
): boolean {
  const loss = scheduler.losses[executor];
  if (!loss || !("shuffle" in output)) return false;
  return !settings.shuffleService || (loss.type === "Decommissioned" && isHostLoss(loss));
}

export function reaperCanEndExecutors({ settings }: World): boolean {
  return settings.reaperEnabled && settings.reaperKillTimeout > 0;
}

/** Whether the driver has handled an order to drain it, heeded or not. */
export function isDraining(world: World, id: string): boolean {
  return world.settings.decommission.enabled && world.backend.drainOrders?.[id] !== undefined;
}

/** The other executors that were sent what this attempt wrote. */
export function holdersOf(world: World, { id, executor }: TaskInfo): ExecutorWorld[] {
  if (!world.settings.decommission.storage) return [];
  return world.executors.filter((host) => host.id !== executor && id in host.blocks.shuffleBlocks);
}
