import { RELEASED_EXIT_CODE } from "../executor/exit-codes.ts";
import type { KillOptions } from "../kernel/cluster-port.ts";
import { describeLoss } from "../kernel/describe.ts";
import type { ExecutorId, LossReason } from "../kernel/events.ts";
import type { Footprint } from "../kernel/footprint.ts";
import { union } from "../kernel/footprint.ts";
import { updateGhost } from "../kernel/ghost.ts";
import type { Context, Layout, View } from "../kernel/layout.ts";
import type { Backend, DecommissionOrder } from "../kernel/state/driver.ts";
import type { Config } from "../releases/config.ts";
import { post } from "../status/listener-bus.ts";
import { setsThatRanOn } from "./pool.ts";
import { executorLost, isExecutorBusy } from "./task-scheduler.ts";

/** Spark: `isExecutorActive`. Only active executors get offers. */
export function isExecutorActive(backend: Backend, executor: ExecutorId): boolean {
  return (
    executor in backend.freeCores &&
    !(executor in backend.executorsPendingToRemove) &&
    !(executor in backend.executorsPendingLossReason) &&
    !(executor in backend.executorsPendingDecommission)
  );
}

export function activeExecutors(backend: Backend): ExecutorId[] {
  return Object.keys(backend.freeCores)
    .filter((executor) => isExecutorActive(backend, executor))
    .sort();
}

export function isRegistered({ driver, read }: View, executor: ExecutorId): boolean {
  return executor in read(driver.backend).freeCores;
}

export function killing({ driver, manager }: Layout): Footprint {
  return union({ reads: [driver.scheduler], writes: [driver.backend] }, manager.touches);
}

/** Spark: `killExecutors`, for one executor. Says whether the manager took it on. The mark stays if it did not. */
export function killExecutor(context: Context, executor: ExecutorId, options: KillOptions): boolean {
  const { driver, config, manager, read, edit } = context;
  const known = read(driver.backend);
  if (!(executor in known.freeCores) || executor in known.executorsPendingToRemove) return false;
  if (!options.force && config.has("SPARK-9552") && isExecutorBusy(context, executor)) return false;

  const backend = edit(driver.backend);
  backend.executorsPendingToRemove[executor] = !options.countFailures;
  updateGhost(backend, ({ killed }) => {
    killed[executor] = true;
  });
  return manager.doKillExecutor(context, executor, options);
}

/** Spark: `DriverEndpoint.disableExecutor`. Says whether its loss reason is now awaited. */
export function disableExecutor(context: Context, executor: ExecutorId): boolean {
  const { driver, read, edit, say } = context;
  if (isExecutorActive(read(driver.backend), executor))
    edit(driver.backend).executorsPendingLossReason[executor] = "waiting";
  else if (!(executor in read(driver.backend).executorsPendingToRemove)) return false;
  say("disables it until the reason is known");
  executorLost(context, executor, "pending");
  return true;
}

/** Spark: `DriverEndpoint.removeExecutor`. */
export function removeExecutor(context: Context, executor: ExecutorId, raw: LossReason): void {
  const { driver, config, edit, say } = context;
  const backend = edit(driver.backend);
  if (!(executor in backend.freeCores)) {
    say("the executor is already gone");
    if (config.has("SPARK-35011")) post(context, { type: "ExecutorRemoved", executor, reason: raw });
    return;
  }

  const killedByDriver = backend.executorsPendingToRemove[executor] === true;
  const order = backend.executorsPendingDecommission[executor];
  const resolved = killedByDriver ? reasonForKill(raw) : order ? reasonForDrain(config, order, raw) : raw;
  delete backend.freeCores[executor];
  delete backend.executorsPendingDecommission[executor];
  delete backend.executorsPendingToRemove[executor];
  delete backend.executorsPendingLossReason[executor];
  context.manager.afterRemoval?.(context, executor, killedByDriver);

  const announced = config.has("SPARK-36614") ? resolved : raw;
  say(`removes ${executor} as "${describeLoss(announced)}"`);
  const ranTasks = setsThatRanOn(context.read(driver.scheduler), executor).length > 0;
  executorLost(context, executor, resolved);
  // The DAG scheduler's thread can announce the lost tasks first. With none there is no race, and no need for a step.
  if (ranTasks) backend.unannounced = { executor, reason: announced };
  else post(context, { type: "ExecutorRemoved", executor, reason: announced });
}

/** Only the exit code shows that the executor left because it was asked to, and not by a crash just before. */
function reasonForKill(raw: LossReason): LossReason {
  const released = raw.type === "Released" || (raw.type === "Exited" && raw.code === RELEASED_EXIT_CODE);
  return released ? { type: "Released" } : { type: "KilledByDriver" };
}

/** Any end of a marked executor, even a crash, is put down to its drain. */
function reasonForDrain(config: Config, { by, hostLost }: DecommissionOrder, raw: LossReason): LossReason {
  const finished = raw.type === "Decommissioned" || (raw.type === "Exited" && raw.code === 0);
  const released = finished && by === "scale-down" && config.has("PROPOSED-released-state");
  return { type: "Decommissioned", ...(hostLost && { hostLost }), ...(released && { released }) };
}
