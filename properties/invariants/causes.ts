import { match } from "ts-pattern";
import { findAttempt } from "../../model/driver/task-scheduler.ts";
import { describeLoss } from "../../model/kernel/describe.ts";
import type { LossReason, TaskEndReason } from "../../model/kernel/events.ts";
import { specOf } from "../../model/kernel/layout.ts";
import type { TaskFate } from "../../model/kernel/state/executor.ts";
import type { Attempt, ExecutorWorld, TaskSetManager, World } from "../../model/world.ts";
import { invariant, never, type Problems } from "../clause.ts";
import type { SparkInvariant } from "../invariant.ts";
import { type Assigned, allows, executorOf, hasJobs, isDraining, tasksWithFate } from "./facts.ts";
import { POD_BLAME, POD_CAUSES } from "./kubernetes-clauses.ts";
import { failedWithoutExit, podIsDeleted, podIsGone } from "./kubernetes-facts.ts";
import { eachAnnouncedTask, eachAttempt } from "./subjects.ts";
import { excuseOnYarn, lostAnAm, reasonIsUnknowable, takenByYarn } from "./yarn-facts.ts";

export const fairBlame: SparkInvariant = invariant({
  name: "fair-blame",
  description:
    "An attempt's end counts as its failure only if the task could have caused it, and always if it reports an exception",
  appliesTo: hasJobs,
  clauses: [
    never(
      "task-was-stopped",
      "failure",
      "A task that Spark stopped counts as failed",
      unfairBlame((world, { info }, host) => {
        // With the executor lost, the driver may never have heard the attempt's own report.
        if (world.scheduler.losses[info.executor]) return undefined;
        const fate = host.executor.fates[info.id];
        if (fate === "killed") return "it was killed";
        if (fate === "denied") return "it was only denied its commit";
        if (fate === "broken-by-shutdown") return "its executor's shutdown made it throw";
        if (fate === "block-refused") return "only its executor's drain made it throw";
        return fate === "refused-while-stopping" ? "a stopping executor refused to start it" : undefined;
      }),
    ),
    never(
      "executor-was-ended",
      "failure",
      "An executor's planned or known end counts against its tasks",
      unfairBlame(excuseByLoss),
    ),
    ...POD_BLAME,
    never(
      "failure-not-counted",
      "hang",
      "A failing task is retried without limit",
      eachAttempt(({ info, state, blamed, set }, world) => {
        // A zombie retries nothing, and counts nothing.
        if (state !== "failed" || blamed || set.isZombie) return;
        if (world.history.tasks[info.id]?.outcomes[0]?.type === "ExceptionFailure")
          return `The end of ${info.id} is announced as ExceptionFailure, but no failure is counted.`;
      }),
    ),
  ],
});

type Excuse = (world: World, attempt: Assigned, host: ExecutorWorld) => string | undefined;

function unfairBlame(excuseFor: Excuse): Problems {
  return eachAttempt((attempt, world) => {
    const host = attempt.blamed ? executorOf(world, attempt.info.executor) : undefined;
    const excuse = host && excuseFor(world, attempt, host);
    if (excuse) return `A failure is counted against ${attempt.info.id}, although ${excuse}.`;
  });
}

/** What Spark itself did to end the attempt's executor, if that is what ended the attempt. */
function excuseByLoss(world: World, { info, kill, set }: Assigned, host: ExecutorWorld): string | undefined {
  const loss = world.scheduler.losses[info.executor];
  if (!loss) return undefined;
  const fate = host.executor.fates[info.id];
  if (fate === "threw" || fate === "refused" || world.backend.expired[info.executor]) return undefined;

  if (loss.type === "WorkerLost") return "the driver knew that its worker was lost";
  // A result that can no longer be fetched counts as a failure of its own, before any reason is known.
  const lostResult = fate === "finished" && specOf(world, set.output).result === "indirect";
  const onYarn = lostResult ? undefined : excuseOnYarn(world, host, loss);
  if (onYarn) return onYarn;
  const cause = host.process.workerLost ? undefined : host.process.exit?.cause;
  if (cause === "reaper" && !kill) return "its executor was ended by another task's reaper";
  return cause === "driver-request" ? "the driver gave up its executor" : undefined;
}

export const trueCause: SparkInvariant = invariant({
  name: "true-cause",
  description: "The reason recorded for an end matches what really ended it, and all components report the same one",
  clauses: [
    never(
      "task-end",
      "misreport",
      "A task's end is reported with the wrong reason",
      eachAnnouncedTask(({ info, outcomes }, world) => {
        for (const { type } of outcomes) {
          if (type === "ExecutorLostFailure") continue;
          const fate = executorOf(world, info.executor)?.executor.fates[info.id];
          if (fate === undefined || !FATES_BEHIND[type]?.includes(fate))
            return `The end of ${info.id} is announced as ${type}, but it was ${fate ?? "not over"}.`;
        }
      }),
    ),
    never(
      "killed-by-nobody",
      "misreport",
      "A task that nobody killed is reported as killed",
      eachAnnouncedTask(({ info, outcomes }, world) => {
        if (outcomes.some(({ type }) => type === "TaskKilled") && !wasKilledOrRefused(world, info.id))
          return `The end of ${info.id} is announced as TaskKilled, but nobody killed it.`;
      }),
    ),
    never("fetch-failure", "failure", "A fetch fails although its server is well", needlessFetchFailures),
    never("reasons-differ", "misreport", "Spark gives two reasons for one executor's end", function* (world) {
      for (const { executor, reason, said } of announcedRemovals(world)) {
        const told = world.scheduler.losses[executor.id];
        // Heartbeat expiry may reach the scheduler by a path of its own, and race with another cause.
        if (told && told.type !== reason.type && !world.backend.expired[executor.id])
          yield `${said}, but the task scheduler was told "${describeLoss(told)}".`;
      }
    }),
    never("executor-removal", "misreport", "An executor's end is reported with the wrong reason", function* (world) {
      for (const { executor, reason, said } of announcedRemovals(world)) {
        if (isSo(world, executor, reason)) continue;
        const { exit } = executor.process;
        yield `${said}${exit ? `, but it exited with code ${exit.code}` : ", which is not so"}.`;
      }
    }),
    never("scheduler-told", "misreport", "Tasks are given a wrong reason for their executor's end", function* (world) {
      for (const executor of world.executors) {
        const told = world.scheduler.losses[executor.id];
        // Whether the generic reason is good enough is judged when it is announced.
        if (told && told.type !== "Disassociated" && !isSo(world, executor, told))
          yield `The task scheduler was told "${describeLoss(told)}" of ${executor.id}, which is not so.`;
      }
    }),
    ...POD_CAUSES,
  ],
});

/** The driver reports a result that it refuses for its size as a kill. */
function wasKilledOrRefused(world: World, task: string): boolean {
  const { attempt, set } = findAttempt<Attempt, TaskSetManager>(world.scheduler, task);
  return attempt.kill !== undefined || specOf(world, set.output).result === "too-large";
}

/** What may lie behind each report. A lost executor can overtake any fate, and a kill can overtake a success. */
const FATES_BEHIND: Readonly<Partial<Record<TaskEndReason["type"], readonly TaskFate[]>>> = {
  Success: ["finished"],
  TaskKilled: ["killed", "finished"],
  ExceptionFailure: [
    "threw",
    "threw-unretriable",
    "broken-by-shutdown",
    "block-refused",
    "refused",
    "refused-while-stopping",
  ],
  ExecutorShutdownFailure: ["refused-while-stopping"],
  TaskResultLost: ["finished"],
  TaskCommitDenied: ["denied"],
  FetchFailed: ["fetch-failed"],
};

function* needlessFetchFailures(world: World): Iterable<string> {
  const { scope, settings, executors, scheduler } = world;
  if (!scope.shuffles || allows(scope, "fetchFailure")) return;
  if (!executors.some(({ executor }) => tasksWithFate(executor, "fetch-failed").length > 0)) return;
  // YARN can report a container's end before its process has had a signal.
  const serves = ({ id, process }: ExecutorWorld): boolean =>
    ["unstarted", "running"].includes(process.life) && !process.stopCause && !takenByYarn(world, id);
  const allAreWell = executors.every(
    (host) =>
      !host.process.workerLost &&
      // An executor that has drained is removed before it begins to stop.
      !(settings.decommission.enabled && host.id in scheduler.losses) &&
      (settings.shuffleService || serves(host)),
  );
  if (allAreWell) yield "A task reports a fetch failure, although every shuffle server is well.";
}

function* announcedRemovals(world: World): Iterable<{ executor: ExecutorWorld; reason: LossReason; said: string }> {
  for (const executor of world.executors) {
    const reason = world.history.executors[executor.id]?.removals[0];
    if (reason) yield { executor, reason, said: `ExecutorRemoved says "${describeLoss(reason)}" of ${executor.id}` };
  }
}

function isSo(world: World, executor: ExecutorWorld, reason: LossReason): boolean {
  const { id } = executor;
  return (
    match(reason)
      .with(
        { type: "Exited" },
        ({ code }) => executor.process.exit?.code === code || (code < 0 && failedWithoutExit(world, id)),
      )
      .with({ type: "PodDeleted" }, () => podIsDeleted(world, id))
      .with({ type: "PodMissing" }, () => podIsGone(world, id))
      .with({ type: "WorkerLost" }, () => executor.process.workerLost)
      .with({ type: "HeartbeatTimedOut" }, () => world.backend.expired[id] === true)
      .with({ type: "KilledByDriver" }, { type: "Released" }, () => world.backend.killed[id] === true)
      // The generic reason is right when no better one can arrive within the configured wait.
      .with(
        { type: "Disassociated" },
        () =>
          world.settings.removeDelayOnDisconnection <= 0 ||
          !executor.process.exit ||
          id in world.backend.killed ||
          isDraining(world, id),
      )
      .with({ type: "Decommissioned" }, () => isDraining(world, id))
      .with({ type: "Preempted" }, () => takenByYarn(world, id) === "preempted")
      .with({ type: "OverMemory" }, () => takenByYarn(world, id) === "over-memory")
      .with({ type: "ContainerAborted" }, () => executor.process.workerLost)
      .with({ type: "ContainerReleased" }, () => world.backend.killed[id] === true)
      .with({ type: "EndedAfterShutdown" }, () => world.jvm.life !== "running")
      .with({ type: "ProcessLost" }, () => reasonIsUnknowable(world, executor))
      .with({ type: "AmLost" }, () => lostAnAm(world))
      .with({ type: "Other" }, () => false)
      .exhaustive()
  );
}
