import { match, P } from "ts-pattern";
import type { TaskInfo } from "../../kernel/events.ts";
import type { Footprint } from "../../kernel/footprint.ts";
import { union } from "../../kernel/footprint.ts";
import { updateGhost } from "../../kernel/ghost.ts";
import { type Context, type Layout, submissionOf, type View } from "../../kernel/layout.ts";
import type { DagEvent } from "../../kernel/messages.ts";
import type { ActionOf, Rules } from "../../kernel/rule.ts";
import { driverRule } from "../../kernel/rule.ts";
import { CANCEL_TYPES } from "../../kernel/scope.ts";
import { posting } from "../../status/listener-bus.ts";
import { DAG_EFFECTS, DAG_EVENTS, RESUBMIT_TIMER } from "../actions.ts";
import { SCHEDULER_LOCK, unlocked } from "../locks.ts";
import { runEffects } from "./effects.ts";
import { abortStage, doCancelAllJobs, handleCancel, handleJobSubmitted } from "./jobs.ts";
import { announce, type DagContext, KeyNotFound, resubmitFailedStages } from "./stages.ts";
import { handleExecutorLost, handleTaskCompletion } from "./task-completion.ts";

const THREAD = "dag-scheduler-event-loop";
const CANCEL = { type: P.union(...CANCEL_TYPES) };

function handling(layout: Layout): Footprint {
  const { driver, driverInbox } = layout;
  const writes = [driver.dag, driver.mapOutputs, driver.scheduler, driver.callers, driver.jvm];
  return union({ reads: [driver.backend, driver.submissions], writes, sends: [driverInbox] }, posting(layout));
}

/** Spark: `DAGSchedulerEventProcessLoop`. */
export function dagEventRule(layout: Layout): Rules<typeof DAG_EVENTS> {
  return driverRule(layout, {
    pace: "prompt",
    actions: DAG_EVENTS,
    touches: [handling(layout)],
    from: layout.dagEvents,
    options: (view, event) => {
      const { stopped, effects } = view.read(layout.driver.dag);
      if (stopped || effects.length > 0 || !unlocked(view, SCHEDULER_LOCK)) return [];
      return [{ thread: THREAD, ...actionFor(view, event), run: (context) => onReceive(context, event) }];
    },
  });
}

/** The rest of a handler that let go of the scheduler's lock. */
export function dagEffectRule(layout: Layout): Rules<typeof DAG_EFFECTS> {
  return driverRule(layout, {
    pace: "prompt",
    actions: DAG_EFFECTS,
    touches: [handling(layout)],
    options: (view) => {
      const [next] = view.read(layout.driver.dag).effects;
      if (!next || !unlocked(view, SCHEDULER_LOCK)) return [];
      const run = (context: Context): void => runEffects(withDag(context));
      return [{ thread: THREAD, kind: "DAGScheduler.doOnReceive", args: { effect: next.type }, run }];
    },
  });
}

export function resubmitTimerRule(layout: Layout): Rules<typeof RESUBMIT_TIMER> {
  const { driver, dagEvents } = layout;
  return driverRule(layout, {
    pace: "timer",
    actions: RESUBMIT_TIMER,
    touches: [{ writes: [driver.dag], sends: [dagEvents] }],
    options: ({ read }) => {
      if (read(driver.dag).resubmitTimers === 0) return [];
      const run = ({ edit, send }: Context): void => {
        edit(driver.dag).resubmitTimers -= 1;
        send(dagEvents, { type: "ResubmitFailedStages" });
      };
      return [{ thread: "dag-scheduler-message", kind: "DAGScheduler.messageScheduler", run }];
    },
  });
}

export function withDag(context: Context): DagContext {
  return { dag: context.edit(context.driver.dag), ...context };
}

function onReceive(outer: Context, event: DagEvent): void {
  const context = withDag(outer);
  try {
    doOnReceive(context, event);
  } catch (error) {
    if (!(error instanceof KeyNotFound)) throw error;
    onError(context, error);
  }
  runEffects(context);
}

function doOnReceive(context: DagContext, event: DagEvent): void {
  match(event)
    .with({ type: "JobSubmitted" }, ({ job }) => handleJobSubmitted(context, job))
    .with({ type: "BeginEvent" }, ({ task }) => handleBeginEvent(context, task))
    .with({ type: "CompletionEvent" }, (completion) => handleTaskCompletion(context, completion))
    .with({ type: "SpeculativeTaskSubmitted" }, (submitted) => announce(context, submitted))
    .with({ type: "ExecutorLost" }, ({ executor, workerLost }) => handleExecutorLost(context, executor, workerLost))
    .with({ type: "TaskSetFailed" }, ({ stage }) => abortStage(context, stage))
    .with({ type: "ResubmitFailedStages" }, () => resubmitFailedStages(context))
    .with(CANCEL, (request) => handleCancel(context, request))
    .exhaustive();
}

function handleBeginEvent(context: DagContext, task: TaskInfo): void {
  const { dag, config } = context;
  const stageAttempt = config.has("SPARK-42967") ? task.stageAttempt : (dag.stages[task.stage]?.latestAttempt ?? -1);
  announce(context, { type: "TaskStart", task: { ...task, stageAttempt } });
}

function onError(context: DagContext, error: KeyNotFound): void {
  context.say(`throws ${error.message}, which stops the SparkContext`);
  updateGhost(context.dag, (facts) => {
    facts.error = error.message;
  });
  try {
    doCancelAllJobs(context);
  } catch (again) {
    // Spark logs a second failure and stops all the same.
    if (!(again instanceof KeyNotFound)) throw again;
  }
  context.dag.effects.push({ type: "stopContext" });
}

function actionFor(view: View, event: DagEvent): ActionOf<typeof DAG_EVENTS> {
  return match<DagEvent, ActionOf<typeof DAG_EVENTS>>(event)
    .with({ type: "JobSubmitted" }, ({ job }) => ({
      kind: submissionOf(view, job).mapStage
        ? "DAGScheduler.handleMapStageSubmitted"
        : "DAGScheduler.handleJobSubmitted",
      args: { job },
    }))
    .with({ type: "cancelStage" }, ({ stage }) => ({ kind: "DAGScheduler.handleStageCancellation", args: { stage } }))
    .with({ type: "cancelJob" }, ({ job }) => ({ kind: "DAGScheduler.handleJobCancellation", args: { job } }))
    .with({ type: "cancelJobGroup" }, { type: "cancelJobGroupAndFutureJobs" }, ({ type, group }) => ({
      kind: "DAGScheduler.handleJobGroupCancelled",
      args: { group, future: type !== "cancelJobGroup" },
    }))
    .with({ type: "cancelJobsWithTag" }, ({ tag }) => ({ kind: "DAGScheduler.handleJobTagCancelled", args: { tag } }))
    .with({ type: "cancelAllJobs" }, () => ({ kind: "DAGScheduler.doCancelAllJobs" }))
    .with({ type: "BeginEvent" }, ({ task }) => ({ kind: "DAGScheduler.handleBeginEvent", args: { task: task.id } }))
    .with({ type: "CompletionEvent" }, ({ task, reason }) => ({
      kind: "DAGScheduler.handleTaskCompletion",
      args: { task: task.id, reason: reason.type },
    }))
    .with({ type: "SpeculativeTaskSubmitted" }, ({ stage, attempt }) => ({
      kind: "DAGScheduler.handleSpeculativeTaskSubmitted",
      args: { stage, attempt },
    }))
    .with({ type: "ExecutorLost" }, ({ executor }) => ({ kind: "DAGScheduler.handleExecutorLost", args: { executor } }))
    .with({ type: "TaskSetFailed" }, ({ stage }) => ({ kind: "DAGScheduler.handleTaskSetFailed", args: { stage } }))
    .with({ type: "ResubmitFailedStages" }, () => ({ kind: "DAGScheduler.resubmitFailedStages" }))
    .exhaustive();
}
