import { valuesOf } from "../../checker/projection.ts";
import type { ExecutorId } from "../kernel/events.ts";
import type { Footprint } from "../kernel/footprint.ts";
import { updateGhost } from "../kernel/ghost.ts";
import type { Context, Layout, Parts } from "../kernel/layout.ts";
import { nodeOf } from "../kernel/layout.ts";
import type { Rules } from "../kernel/rule.ts";
import { driverRule } from "../kernel/rule.ts";
import type { DecommissionOrder } from "../kernel/state/driver.ts";
import { timeoutPace } from "../kernel/time.ts";
import { FORCE_KILL } from "./actions.ts";
import { isExecutorActive, isRegistered, killExecutor, killing } from "./backend.ts";
import { BACKEND_LOCK, SCHEDULER_LOCK, unlocked } from "./locks.ts";

/** Spark: `decommissionExecutors`, for one executor. */
export function decommissionExecutor(context: Context, executor: ExecutorId, order: DecommissionOrder): boolean {
  const isDraining = startDrain(context, executor, order);
  if (isDraining) scheduleForceKill(context, [executor]);
  return isDraining;
}

/** One timer serves all the executors of a call to `decommissionExecutors`. */
export function scheduleForceKill({ driver, config, edit }: Context, executors: ExecutorId[]): void {
  if (executors.length === 0 || config.settings.decommission.forceKillTimeout === Infinity) return;
  const backend = edit(driver.backend);
  backend.forceKills = [...(backend.forceKills ?? []), executors];
}

/** There is no test for a running task, and no way back. */
export function startDrain(context: Context, executor: ExecutorId, order: DecommissionOrder): boolean {
  const { driver, config, edit, send, say } = context;
  const backend = edit(driver.backend);
  recordOrder(context, executor);
  if (!isExecutorActive(backend, executor)) {
    const remembered = Object.keys(backend.unknownExecutorsPendingDecommission ?? {}).length;
    const hasRoom = config.has("SPARK-41766") && remembered < config.settings.decommission.retainedUnknown;
    say(`${executor} is not active, so it ${hasRoom ? "keeps the order for later" : "drops the order"}`);
    if (hasRoom) keepForLater(context, executor, order);
    return false;
  }
  say(`stops offering ${executor}, which is to drain`);
  backend.executorsPendingDecommission[executor] = order;
  if (order.by !== "executor") send(nodeOf(context, executor).inbox, { type: "DecommissionExecutor" });
  return true;
}

/** Spark: `DecommissionExecutorsOnHost`. It asks the task scheduler, which knows an executor from its first offer. */
export function decommissionExecutorsOnHost(context: Context, executor: ExecutorId): void {
  const { driver, config, read, say } = context;
  const order: DecommissionOrder = { by: "manager" };
  const remembersHosts = config.has("PROPOSED-remember-draining-hosts");
  if (executor in read(driver.scheduler).executors || (remembersHosts && isRegistered(context, executor))) {
    decommissionExecutor(context, executor, order);
    return;
  }
  recordOrder(context, executor);
  say(`knows no executor there, so it ${remembersHosts ? "keeps the order for later" : "drops the order"}`);
  if (remembersHosts) keepForLater(context, executor, order);
}

function recordOrder({ driver, read, edit }: Context, executor: ExecutorId): void {
  updateGhost(edit(driver.backend), (facts) => {
    const assigned = valuesOf(read(driver.scheduler).taskSets).flatMap(({ attempts }) => Object.values(attempts));
    const attemptsBefore = assigned.filter(({ info }) => info.executor === executor).length;
    facts.drainOrders = { [executor]: { attemptsBefore }, ...facts.drainOrders };
  });
}

function keepForLater({ driver, edit }: Context, executor: ExecutorId, order: DecommissionOrder): void {
  const backend = edit(driver.backend);
  backend.unknownExecutorsPendingDecommission = { ...backend.unknownExecutorsPendingDecommission, [executor]: order };
}

/** Spark: the end of `RegisterExecutor`. */
export function applyEarlyOrder(context: Context, executor: ExecutorId): void {
  const { unknownExecutorsPendingDecommission: early } = context.edit(context.driver.backend);
  const order = early?.[executor];
  if (!order) return;
  decommissionExecutor(context, executor, { ...order });
  delete early[executor];
}

export function decommissioning({ driver, nodes }: Parts): Footprint {
  return { reads: [driver.scheduler], writes: [driver.backend], sends: nodes.map(({ inbox }) => inbox) };
}

/** Spark: the task that `spark.executor.decommission.forceKillTimeout` schedules. */
export function forceKillRule(layout: Layout): Rules<typeof FORCE_KILL> {
  const { driver, config } = layout;
  return driverRule(layout, {
    pace: timeoutPace(config.settings.decommission.forceKillTimeout),
    actions: FORCE_KILL,
    touches: [killing(layout)],
    options: (view) => {
      const { executorsPendingDecommission, forceKills = [], stopped } = view.read(driver.backend);
      if (stopped || !unlocked(view, SCHEDULER_LOCK, BACKEND_LOCK)) return [];
      // The timers have one length and one thread, so they fire in order. One with no straggler does nothing.
      const timers = forceKills.map((executors) => executors.filter((id) => id in executorsPendingDecommission));
      const due = timers.findIndex((stragglers) => stragglers.length > 0);
      const stragglers = timers[due] ?? [];
      return stragglers.slice(0, 1).map((executor) => ({
        thread: "cleanup-decommission-execs",
        kind: "CoarseGrainedSchedulerBackend.killExecutors",
        args: { executor },
        run: (context) => {
          context.edit(driver.backend).forceKills?.splice(0, due + 1);
          for (const other of stragglers.slice(1)) context.say(`kills ${other} with it`);
          for (const straggler of stragglers) killExecutor(context, straggler, { force: true, countFailures: false });
        },
      }));
    },
  });
}
