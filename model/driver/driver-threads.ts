import { match, P } from "ts-pattern";
import { SHUTDOWN_WAITS } from "../jvm/hooks.ts";
import { advance, nextCalls, unlockAll, waitOf } from "../jvm/threads.ts";
import type { Context, Layout, View } from "../kernel/layout.ts";
import type { Rules } from "../kernel/rule.ts";
import { rule } from "../kernel/rule.ts";
import type { DriverCall } from "../kernel/state/driver.ts";
import type { Blocking, ManagerCall } from "../kernel/state/threads.ts";
import { BUS_LOCK, dispatchThread, post, posting } from "../status/listener-bus.ts";
import { CALLS } from "./actions.ts";
import { killing } from "./backend.ts";
import { removeListener, stopBackend, stopBus, stopContext, stopEnv, stopQueue } from "./context-stop.ts";
import { runEffects } from "./dag/effects.ts";
import { withDag } from "./dag/event-loop.ts";
import { cleanUpAfterSchedulerStop } from "./dag/jobs.ts";
import { beginShutdown, haltDriver, runDriverHooks } from "./driver-exit.ts";
import { killAndReplaceExecutor } from "./heartbeat-receiver.ts";
import { BACKEND_LOCK, SCHEDULER_LOCK } from "./locks.ts";
import { BLOCK_MANAGER_MASTER_THREAD, SHUFFLE_LOCK, updateMapOutput } from "./map-output-tracker.ts";
import { assignAndLaunch, ENDPOINT_THREAD, makeOffers, offering } from "./offers.ts";
import { killExcludedExecutor } from "./result-getter.ts";

/** A dispatch thread at the bottom of its stack is driven by its queue instead. */
type Stepped = Exclude<DriverCall, { method: "AsyncEventQueue.dispatch" } | ManagerCall>;

export function driverBlocking(next: DriverCall): Blocking {
  if ("ofManager" in next) return next;
  return match<typeof next, Blocking>(next)
    .with({ method: "LiveListenerBus.stop", locked: true }, { method: "LiveListenerBus.removeListener" }, () => ({
      need: { locks: [BUS_LOCK] },
    }))
    .with({ method: "Thread.join" }, ({ queue }) => ({ need: { thread: dispatchThread(queue), through: "a join" } }))
    .with({ method: "ShuffleStatus.updateMapOutput" }, () => ({ need: { locks: [SHUFFLE_LOCK] } }))
    .with({ method: "BlockManagerMaster.updateBlockInfo" }, () => ({
      need: { thread: BLOCK_MANAGER_MASTER_THREAD, through: "an RPC ask" },
      timeout: { seconds: 120, name: "The RPC ask timeout" },
    }))
    .with({ method: "TaskSchedulerImpl.resourceOffers" }, () => ({ need: { locks: [SCHEDULER_LOCK] } }))
    .with(
      { method: "DriverEndpoint.makeOffers" },
      { method: "HealthTracker.killExecutor" },
      { method: "SparkContext.killAndReplaceExecutor" },
      () => ({ need: { locks: [SCHEDULER_LOCK, BACKEND_LOCK] } }),
    )
    .with(
      { method: P.union("Shutdown.exit", "FutureTask.get", "Shutdown.halt") },
      ({ method }) => SHUTDOWN_WAITS[method],
    )
    .otherwise(() => ({}));
}

/** Steps every driver thread that is part-way through something and not blocked. */
export function driverThreadsRule(layout: Layout): Rules<typeof CALLS> {
  const { driver, driverInbox, nodes } = layout;
  return rule(layout, "driver", {
    pace: "prompt",
    actions: CALLS,
    touches: [
      {
        reads: nodes.map(({ process }) => process),
        writes: [driver.jvm, driver.dag, driver.callers, driver.mapOutputs],
        sends: [driverInbox],
      },
      offering(layout),
      killing(layout),
      posting(layout),
    ],
    options: (view) =>
      nextCalls(view.read(driver.jvm)).flatMap(({ thread, next }) => {
        if ("ofManager" in next || next.method === "AsyncEventQueue.dispatch" || isBlocked(view, thread, next))
          return [];
        const run = (context: Context): void => step(context, thread, next);
        const args = "queue" in next ? { queue: next.queue } : "executor" in next ? { executor: next.executor } : {};
        return [{ thread, kind: next.method, args, run }];
      }),
  });
}

function isBlocked({ driver, read }: View, thread: string, next: Stepped): boolean {
  // `EventLoop.stop` joins the loop's thread, which first finishes its handler.
  if (next.method === "DAGScheduler.stop") return read(driver.dag).effects.length > 0;
  // It asks the driver's endpoint, which first finishes the message that it is on.
  const endpointIsBusy = read(driver.jvm).stacks[ENDPOINT_THREAD] && thread !== ENDPOINT_THREAD;
  if (next.method === "CoarseGrainedSchedulerBackend.stop" && (endpointIsBusy || read(driver.backend).unannounced))
    return true;
  return waitOf(read(driver.jvm), thread, driverBlocking(next).need) !== undefined;
}

function step(context: Context, thread: string, next: Stepped): void {
  const jvm = context.edit(context.driver.jvm);
  advance(jvm, thread);
  match(next)
    .with({ method: "SparkContext.stop" }, () => stopContext(context, thread))
    .with({ method: "DAGScheduler.stop" }, () => stopDagScheduler(context))
    .with({ method: "CoarseGrainedSchedulerBackend.stop" }, () => stopBackend(context))
    .with({ method: "LiveListenerBus.stop" }, ({ locked }) => stopBus(context, thread, locked))
    .with({ method: "AsyncEventQueue.stop" }, ({ queue }) => stopQueue(context, thread, queue))
    .with({ method: "Thread.join" }, { method: "FutureTask.get" }, () => {})
    .with({ method: "Shutdown.exit" }, ({ code }) => beginShutdown(context, thread, code))
    .with({ method: "ShutdownHookManager.executeShutdown" }, () => runDriverHooks(context))
    .with({ method: "Shutdown.halt" }, ({ code }) => {
      context.say(`the exit code is ${code}`);
      haltDriver(context, code);
    })
    .with({ method: "ShuffleStatus.updateMapOutput" }, ({ mapId, shuffle, executor }) => {
      updateMapOutput(context, mapId, executor);
      if (!context.config.traits.migratesDataFirst) post(context, { type: "BlockUpdated", executor, shuffle });
    })
    .with({ method: "BlockManagerMaster.updateBlockInfo" }, () => unlockAll(jvm, thread))
    .with({ method: "SparkEnv.stop" }, () => stopEnv(context, thread))
    .with({ method: "LiveListenerBus.removeListener" }, ({ queue }) => removeListener(context, queue))
    .with({ method: "SparkContext.killAndReplaceExecutor" }, ({ executor }) =>
      killAndReplaceExecutor(context, executor),
    )
    .with({ method: "DriverEndpoint.makeOffers" }, ({ executor }) => makeOffers(context, [executor]))
    .with({ method: "TaskSchedulerImpl.resourceOffers" }, ({ executors }) => {
      assignAndLaunch(context, executors);
      unlockAll(jvm, thread);
    })
    .with({ method: "HealthTracker.killExecutor" }, (kill) => killExcludedExecutor(context, kill))
    .exhaustive();
}

/** Spark: `DAGScheduler.stop`. Events that are still queued are never handled. */
function stopDagScheduler(outer: Context): void {
  const context = withDag(outer);
  const { dag, driver, config, read } = context;
  dag.stopped = true;
  cleanUpAfterSchedulerStop(context);
  if (config.has("PROPOSED-release-queued-callers")) {
    for (const [job, outcome] of read(driver.callers).entries()) {
      const isQueued = outcome === "waiting" && !dag.jobIdToStageIds[job];
      if (isQueued) dag.effects.push({ type: "answer", job, result: "cancelled" });
    }
  }
  runEffects(context);
}
