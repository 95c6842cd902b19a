import { castDraft, type Draft } from "immer";
import { addTo, entry, range, removeFrom, sortedEntries } from "../kernel/collections.ts";
import type { LossReason } from "../kernel/events.ts";
import {
  attemptKey,
  countsTowardsFailures,
  type ExecutorId,
  type TaskEndReason,
  type TaskId,
  type TaskInfo,
} from "../kernel/events.ts";
import { updateGhost, withGhost } from "../kernel/ghost.ts";
import { type Context, specOf } from "../kernel/layout.ts";
import type { Attempt, TaskSet, TaskSetManager, TaskSlot } from "../kernel/state/driver.ts";
import type { Config } from "../releases/config.ts";
import { locationOf } from "./map-output-tracker.ts";

type Manager = Draft<TaskSetManager>;

export function newTaskSetManager({ stage, attempt, output, partitions, priority, epoch }: TaskSet): Manager {
  return {
    stage,
    attempt,
    output: castDraft(output),
    priority,
    epoch,
    tasks: partitions.map((partition) =>
      withGhost<TaskSlot>(
        { partition, successful: false, copiesRunning: 0, failures: 0 },
        { completedElsewhere: false },
      ),
    ),
    tasksSuccessful: 0,
    pendingTasks: range(partitions.length),
    speculatableTasks: [],
    attempts: {},
    runningTasksSet: [],
    isZombie: false,
    removed: false,
  };
}

/** Spark: `dequeueTask`. Each executor is a host of its own, and a copy never joins an attempt's host. */
export function nextTask(
  set: TaskSetManager,
  executor: ExecutorId,
): { index: number; speculative: boolean } | undefined {
  if (set.isZombie) return undefined;
  const takesAnother = (index: number, copies: number[]): boolean => {
    const { successful, copiesRunning } = entry(set.tasks, index);
    return !successful && copies.includes(copiesRunning);
  };
  const pending = set.pendingTasks.find((index) => takesAnother(index, [0]));
  if (pending !== undefined) return { index: pending, speculative: false };

  const copy = set.speculatableTasks.find(
    (index) => takesAnother(index, [0, 1]) && !attemptsOf(set, index).some(({ info }) => info.executor === executor),
  );
  return copy === undefined ? undefined : { index: copy, speculative: true };
}

/** Names a task attempt as Spark's logs do: "task 2.0 in stage 1.0". */
export function attemptId(index: number, attempt: number, stageAttempt: string): string {
  return `task ${index}.${attempt} in stage ${stageAttempt}`;
}

/** Its key in `taskSets`: "1.0". */
export function keyOf({ stage, attempt }: TaskSetManager): string {
  return attemptKey(stage, attempt);
}

export function stageAttemptOf(task: TaskId): string {
  return task.slice(task.lastIndexOf(" ") + 1);
}

/** Spark: `resourceOffer`. */
export function resourceOffer(context: Context, set: Manager, executor: ExecutorId): TaskInfo | undefined {
  const { config, dagEvents, send, say } = context;
  const next = nextTask(set, executor);
  if (!next) return undefined;
  if (config.has("PROPOSED-check-task-size-first") && specOf(context, set.output).oversized) {
    say(`finds a task of stage ${set.stage} too large to send, and aborts the stage`);
    abort(context, set);
    return undefined;
  }
  const { index, speculative } = next;
  removeFrom(speculative ? set.speculatableTasks : set.pendingTasks, index);
  entry(set.tasks, index).copiesRunning += 1;

  const id = attemptId(index, attemptsOf(set, index).length, keyOf(set));
  const info: TaskInfo = { id, stage: set.stage, stageAttempt: set.attempt, index, executor, speculative };
  set.attempts[id] = { info, state: "running", launching: true, killedByOtherAttempt: false };
  addTo(set.runningTasksSet, id);
  send(dagEvents, { type: "BeginEvent", task: info });
  return info;
}

/** Spark: `handleSuccessfulTask`. */
export function handleSuccessfulTask(context: Context, set: Manager, attempt: Draft<Attempt>): void {
  const { config, say } = context;
  if (attempt.state !== "running" && config.has("SPARK-37300")) {
    say("ignores it, as the attempt has already ended");
    return;
  }
  const slot = entry(set.tasks, attempt.info.index);
  if (slot.successful && attempt.killedByOtherAttempt) {
    handleFailedTask(context, set, attempt, { type: "TaskKilled" });
    return;
  }

  markFinished(set, attempt, "successful");
  for (const other of attemptsOf(set, attempt.info.index).filter(({ state }) => state === "running")) {
    other.killedByOtherAttempt = true;
    killTask(context, other, { interrupt: true });
  }
  if (config.traits.successResetsFailures) slot.failures = 0;
  markSuccessful(set, slot);
  taskEnded(context, set, attempt, { type: "Success" });
  maybeFinishTaskSet(set);
}

/** Spark: `handleFailedTask`. */
export function handleFailedTask(context: Context, set: Manager, attempt: Draft<Attempt>, reason: TaskEndReason): void {
  const { config, say } = context;
  if (attempt.state !== "running") return;
  const slot = entry(set.tasks, attempt.info.index);
  failAttempt(set, attempt, reason);
  if (reason.type === "ExceptionFailure" && reason.unretriable) {
    if (config.has("SPARK-40094")) taskEnded(context, set, attempt, reason);
    abort(context, set);
    return;
  }
  const lostToCopy = reason.type === "TaskKilled" && attempt.killedByOtherAttempt;
  taskEnded(context, set, attempt, lostToCopy ? { ...reason, lostToCopy } : reason);

  if (!set.isZombie && countsTowardsFailures(reason)) {
    slot.failures += 1;
    updateGhost(attempt, (facts) => {
      facts.blamed = true;
    });
    say(`counts a failure against ${attempt.info.id}`);
    if (slot.failures >= config.settings.maxTaskFailures) abort(context, set);
  }
  if (!slot.successful) addPendingTask(set, attempt.info.index);
  maybeFinishTaskSet(set);
}

/** The part of `handleFailedTask` that comes before the DAG scheduler is told. */
export function failAttempt(set: Manager, attempt: Draft<Attempt>, reason: TaskEndReason): void {
  const slot = entry(set.tasks, attempt.info.index);
  markFinished(set, attempt, "failed");
  slot.copiesRunning -= 1;
  if (reason.type !== "FetchFailed") return;
  markSuccessful(set, slot);
  set.isZombie = true;
}

/** Spark: `TaskSetManager.abort`. */
export function abort({ dagEvents, send }: Context, set: Manager): void {
  send(dagEvents, { type: "TaskSetFailed", stage: set.stage });
  set.isZombie = true;
  maybeFinishTaskSet(set);
}

/** Spark: `TaskSetManager.executorLost`. */
export function executorLost(
  context: Context,
  set: Manager,
  executor: ExecutorId,
  reason: LossReason,
  exitCausedByApp: boolean,
): void {
  const { config, say } = context;
  const there = sortedEntries(set.attempts)
    .map(([, attempt]) => attempt)
    .filter(({ info }) => info.executor === executor);

  if ("shuffle" in set.output && mayLoseOutput(config, reason) && !set.isZombie) {
    for (const attempt of there) {
      const slot = entry(set.tasks, attempt.info.index);
      if (!slot.successful || attempt.state === "running" || !takenToHoldOutput(context, set, attempt)) continue;
      if (hasMoved(context, attempt, reason)) continue;
      say(`resubmits ${attempt.info.id}`);
      slot.successful = false;
      updateGhost(slot, (facts) => {
        facts.completedElsewhere = false;
      });
      slot.copiesRunning -= 1;
      set.tasksSuccessful -= 1;
      addPendingTask(set, attempt.info.index);
      taskEnded(context, set, attempt, { type: "Resubmitted" });
    }
  }

  for (const attempt of there.filter(({ state }) => state === "running")) {
    say(`fails ${attempt.info.id}`);
    const causedByApp = exitCausedByApp && !(attempt.launching && config.has("SPARK-39955"));
    handleFailedTask(context, set, attempt, { type: "ExecutorLostFailure", causedByApp });
  }
}

/** The shuffle service keeps an executor's output, but a decommission may be that of its whole host. */
function mayLoseOutput({ has, settings }: Config, reason: LossReason): boolean {
  if (!settings.shuffleService) return true;
  if (reason.type !== "Decommissioned" || !has("SPARK-41469")) return false;
  return reason.hostLost === true || !has("PROPOSED-keep-served-output");
}

function hasMoved({ driver, config, read }: Context, { info }: Attempt, reason: LossReason): boolean {
  if (reason.type !== "Decommissioned" || !config.has("SPARK-41469")) return false;
  return (locationOf(read(driver.mapOutputs), info.id) ?? info.executor) !== info.executor;
}

/** Whether Spark takes this ended attempt of a finished partition to be the one whose output is in use. */
function takenToHoldOutput({ config }: Context, set: TaskSetManager, attempt: Attempt): boolean {
  if (config.has("PROPOSED-resubmit-winner-only")) return attempt.state === "successful";
  if (config.has("SPARK-24755")) return !attempt.killedByOtherAttempt;
  if (config.has("SPARK-22074")) return !attemptsOf(set, attempt.info.index).some((each) => each.killedByOtherAttempt);
  return true;
}

/** Spark: `TaskSetManager.markPartitionCompleted`. A copy that is running here is left to run. */
export function completePartition({ config }: Context, set: Manager, partition: number): void {
  const slot = set.tasks.find((task) => task.partition === partition);
  if (!slot || slot.successful) return;
  // Its own success was resubmitted, so the DAG scheduler waits for it again, and only a new attempt will tell it.
  const resubmitted = attemptsOf(set, set.tasks.indexOf(slot)).some(({ state }) => state === "successful");
  if (resubmitted && config.has("PROPOSED-rerun-resubmitted")) return;
  updateGhost(slot, (facts) => {
    facts.completedElsewhere = true;
  });
  if (config.traits.successResetsFailures) slot.failures = 0;
  markSuccessful(set, slot);
  maybeFinishTaskSet(set);
}

/** Spark: `SchedulerBackend.killTask`, which only enqueues. */
export function killTask(context: Context, attempt: Draft<Attempt>, { interrupt }: { interrupt: boolean }): void {
  const { id, executor } = attempt.info;
  updateGhost(attempt, (facts) => {
    if (facts.kill !== "interrupt") facts.kill = interrupt ? "interrupt" : "flag";
  });
  context.say(`issues a kill ${interrupt ? "with" : "without"} interrupt for ${id}`);
  context.send(context.driverInbox, { type: "KillTask", task: id, executor, interrupt });
}

export function maybeFinishTaskSet(set: Manager): void {
  if (set.isZombie && set.runningTasksSet.length === 0) set.removed = true;
}

function markFinished(set: Manager, attempt: Draft<Attempt>, state: Attempt["state"]): void {
  attempt.state = state;
  attempt.launching = false;
  removeFrom(set.runningTasksSet, attempt.info.id);
}

function markSuccessful(set: Manager, slot: Draft<TaskSlot>): void {
  if (slot.successful) return;
  slot.successful = true;
  set.tasksSuccessful += 1;
  if (set.tasksSuccessful === set.tasks.length) set.isZombie = true;
}

/** Spark's pending list is a stack, so a retry goes first. */
function addPendingTask(set: Manager, index: number): void {
  set.pendingTasks = [index, ...set.pendingTasks.filter((other) => other !== index)];
}

export function taskEnded(
  { dagEvents, send }: Context,
  set: TaskSetManager,
  { info }: Attempt,
  reason: TaskEndReason,
): void {
  const { partition } = entry(set.tasks, info.index);
  send(dagEvents, { type: "CompletionEvent", task: info, partition, epoch: set.epoch, reason });
}

function attemptsOf<Held extends Attempt>(set: { readonly attempts: Record<string, Held> }, index: number): Held[] {
  return sortedEntries(set.attempts)
    .map(([, attempt]) => attempt)
    .filter(({ info }) => info.index === index);
}
