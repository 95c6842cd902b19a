import type { Draft } from "immer";
import { keysOf, valuesOf } from "../../checker/projection.ts";
import { entry, removeFrom } from "../kernel/collections.ts";
import {
  attemptKey,
  type ExecutorId,
  isHostLoss,
  type LossReason,
  type TaskEndReason,
  type TaskId,
  type TaskInfo,
} from "../kernel/events.ts";
import { updateGhost } from "../kernel/ghost.ts";
import type { Context, View } from "../kernel/layout.ts";
import type { Output } from "../kernel/scope.ts";
import type { Attempt, Scheduler, TaskSet, TaskSetManager } from "../kernel/state/driver.ts";
import { setsOfStage, setsThatRanOn, setsWithTasksLeft } from "./pool.ts";
import {
  completePartition,
  executorLost as failTasksOn,
  killTask,
  maybeFinishTaskSet,
  newTaskSetManager,
  resourceOffer,
  stageAttemptOf,
  handleSuccessfulTask as takeInSuccess,
} from "./task-set-manager.ts";

/** Task sets are kept after their removal, so every attempt that was assigned is found. */
export function findAttempt<Held extends Attempt, Set extends { readonly attempts: Record<TaskId, Held> }>(
  scheduler: { readonly taskSets: Record<string, Set & { readonly attempts: Record<TaskId, Held> }> },
  task: TaskId,
): { set: Set; attempt: Held } {
  const set = scheduler.taskSets[stageAttemptOf(task)];
  const attempt = set?.attempts[task];
  if (set && attempt) return { set, attempt };
  throw new Error(`The driver never assigned ${task}`);
}

/** Spark: `submitTasks`. */
export function submitTasks({ driver, edit }: Context, taskSet: TaskSet): void {
  const scheduler = edit(driver.scheduler);
  for (const older of setsOfStage(scheduler, taskSet.stage)) older.isZombie = true;
  const position = keysOf(scheduler.taskSets).length;
  scheduler.taskSets[attemptKey(taskSet.stage, taskSet.attempt)] = Object.assign(newTaskSetManager(taskSet), {
    position,
  });
}

/** Spark: `killAllTaskAttempts`, and with `suspend` the `cancelTasks` of 3.x. It frees no core and ends no task. */
export function killAllTaskAttempts(
  context: Context,
  { stage, interrupt, suspend }: { stage: number; interrupt: boolean; suspend: boolean },
): void {
  const scheduler = context.edit(context.driver.scheduler);
  for (const set of setsOfStage(scheduler, stage)) {
    const reachable = set.runningTasksSet.filter((id) => id in scheduler.taskIdToExecutorId);
    for (const id of reachable) killTask(context, entry(set.attempts, id), { interrupt });
    if (!suspend) continue;
    set.isZombie = true;
    maybeFinishTaskSet(set);
  }
}

/** Spark: `TaskSchedulerImpl.handleSuccessfulTask`, with 2.4's `markPartitionCompletedInAllTaskSets`. */
export function handleSuccessfulTask(context: Context, set: Draft<TaskSetManager>, attempt: Draft<Attempt>): void {
  takeInSuccess(context, set, attempt);
  updateGhost(attempt, (facts) => {
    if (context.read(context.driver.scheduler).awaitingLossReason[attempt.info.executor]) facts.succeededLate = true;
  });
  if (!context.config.traits.successCompletesAllSets || attempt.state !== "successful") return;
  const { partition } = entry(set.tasks, attempt.info.index);
  for (const each of setsOfStage(context.edit(context.driver.scheduler), set.stage)) {
    completePartition(context, each, partition);
  }
}

/** Spark: `handlePartitionCompleted`. */
export function markPartitionCompleted(context: Context, stage: number, partition: number): void {
  for (const set of setsOfStage(context.edit(context.driver.scheduler), stage)) {
    if (!set.isZombie) completePartition(context, set, partition);
  }
}

interface Offer {
  readonly executor: ExecutorId;
  cores: number;
}

interface Launch {
  readonly info: TaskInfo;
  readonly output: Output;
}

/** Spark: `resourceOffers`. Each task set in turn goes round the executors, until it launches nothing more. */
export function resourceOffers(context: Context, offers: readonly Readonly<Offer>[]): Launch[] {
  const scheduler = context.edit(context.driver.scheduler);
  const free = offers.map(({ executor, cores }) => ({ executor, cores }));
  for (const { executor } of free) scheduler.executors[executor] = true;

  const launches: Launch[] = [];
  for (const set of setsWithTasksLeft(scheduler)) {
    let launchedAny: boolean;
    do launchedAny = resourceOfferSingleTaskSet(context, set, free, launches);
    while (launchedAny);
  }
  return launches;
}

/** Launches at most one task on each executor, and says whether it launched any. */
function resourceOfferSingleTaskSet(
  context: Context,
  set: Draft<TaskSetManager>,
  offers: readonly Offer[],
  launches: Launch[],
): boolean {
  const before = launches.length;
  for (const offer of offers) {
    const info = offer.cores > 0 && resourceOffer(context, set, offer.executor);
    if (!info) continue;
    offer.cores -= 1;
    context.edit(context.driver.scheduler).taskIdToExecutorId[info.id] = offer.executor;
    launches.push({ info, output: set.output });
  }
  return launches.length > before;
}

/** Spark: `statusUpdate`. */
export function statusUpdate({ driver, edit, say }: Context, task: TaskId, end: TaskEndReason | undefined): void {
  const scheduler = edit(driver.scheduler);
  const found = findAttempt<Draft<Attempt>, Draft<TaskSetManager>>(scheduler, task);
  if (scheduler.taskIdToExecutorId[task] === undefined) {
    say("ignores it, as the task is no longer known");
    return;
  }
  if (!end) {
    found.attempt.launching = false;
    return;
  }
  delete scheduler.taskIdToExecutorId[task];
  removeFrom(found.set.runningTasksSet, task);
  edit(driver.pendingResults)[task] = end;
}

/** Spark: `TaskSchedulerImpl.executorLost`. While the reason is pending, task sets take its attempts to be running. */
export function executorLost(context: Context, executor: ExecutorId, reason: LossReason | "pending"): void {
  const { driver, dagEvents, edit, send } = context;
  const scheduler = edit(driver.scheduler);
  updateGhost(scheduler, ({ losses }) => {
    if (reason !== "pending") losses[executor] = reason;
  });
  const isNews = executor in scheduler.executors;
  if (!isNews && !scheduler.awaitingLossReason[executor]) return;

  delete scheduler.executors[executor];
  for (const [task, host] of Object.entries(scheduler.taskIdToExecutorId)) {
    if (host === executor) delete scheduler.taskIdToExecutorId[task];
  }
  if (reason === "pending") scheduler.awaitingLossReason[executor] = true;
  else {
    delete scheduler.awaitingLossReason[executor];
    // `Pool.executorLost` goes by the order of submission, not by priority.
    for (const set of setsThatRanOn(scheduler, executor).sort(
      (left, right) => (left.position ?? 0) - (right.position ?? 0),
    ))
      failTasksOn(context, set, executor, reason, exitCausedByApp(context, reason));
  }
  const workerLost = reason !== "pending" && isHostLoss(reason);
  if (isNews) send(dagEvents, { type: "ExecutorLost", executor, workerLost });
}

/** Spark: `isExecutorBusy`. */
export function isExecutorBusy({ driver, config, read }: View, executor: ExecutorId): boolean {
  const scheduler = read(driver.scheduler);
  if (Object.values(scheduler.taskIdToExecutorId).includes(executor)) return true;
  return config.has("SPARK-52752") && unfinishedAttempts(scheduler).some(({ info }) => info.executor === executor);
}

/** Attempts that have been assigned and whose outcome has not been taken in. */
export function unfinishedAttempts(scheduler: Scheduler): Attempt[] {
  return valuesOf(scheduler.taskSets).flatMap((set) =>
    Object.values(set.attempts).filter(({ state }) => state === "running"),
  );
}

/** Spark: the match in `TaskSetManager.executorLost`. */
function exitCausedByApp({ config, manager }: Context, reason: LossReason): boolean {
  if (reason.type === "KilledByDriver" || reason.type === "Released" || reason.type === "Decommissioned") return false;
  const reaped = reason.type === "Exited" && reason.code === config.traits.reaperExitCode;
  return !(reaped && config.has("PROPOSED-excuse-reaper-exit")) && manager.exitCausedByApp(reason);
}
