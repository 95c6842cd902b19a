import { entry } from "../kernel/collections.ts";
import { attemptKey, type TaskInfo } from "../kernel/events.ts";
import type { Context, Layout } from "../kernel/layout.ts";
import { specOf } from "../kernel/layout.ts";
import type { Rules } from "../kernel/rule.ts";
import { driverRule } from "../kernel/rule.ts";
import type { Attempt, TaskSetManager } from "../kernel/state/driver.ts";
import { SPECULATE } from "./actions.ts";
import { SCHEDULER_LOCK, unlocked } from "./locks.ts";
import { liveTaskSets } from "./pool.ts";

/** Spark: `TaskSchedulerImpl.checkSpeculatableTasks`. */
export function speculationRule(layout: Layout): Rules<typeof SPECULATE> {
  const { driver, dagEvents } = layout;
  return driverRule(layout, {
    // A task may take any time to count as slow.
    pace: "deadline",
    actions: SPECULATE,
    touches: [{ writes: [driver.scheduler], sends: [dagEvents] }],
    options: (view) => {
      if (!unlocked(view, SCHEDULER_LOCK)) return [];
      return liveTaskSets(view.read(driver.scheduler))
        .flatMap((set) => slowTasks(layout, set))
        .map(({ info }) => ({
          thread: "task-scheduler-speculation",
          kind: "TaskSetManager.checkSpeculatableTasks",
          args: { task: info.id },
          run: (context) => speculate(context, info),
        }));
    },
  });
}

/** Spark: `TaskSetManager.checkSpeculatableTasks`. */
function slowTasks(layout: Layout, set: TaskSetManager): Attempt[] {
  const { speculationQuantile, speculatesByDuration } = layout.config.settings;
  const successes = Object.values(set.attempts).filter(({ state }) => state === "successful").length;
  const enoughDone = successes >= Math.max(1, Math.floor(speculationQuantile * set.tasks.length));
  const fitsOneExecutor = set.tasks.length <= layout.cores;
  if (set.isZombie || !(enoughDone || (speculatesByDuration && fitsOneExecutor))) return [];

  const { stragglers } = specOf(layout, set.output);
  return set.runningTasksSet
    .map((id) => entry(set.attempts, id))
    .filter(({ info: { index } }) => {
      const slot = entry(set.tasks, index);
      if (slot.copiesRunning !== 1 || slot.successful || set.speculatableTasks.includes(index)) return false;
      return stragglers?.includes(slot.partition) ?? true;
    });
}

function speculate({ driver, dagEvents, edit, send }: Context, { stage, stageAttempt, index }: TaskInfo): void {
  // Like the pending list it is a stack, so the latest is copied first.
  entry(edit(driver.scheduler).taskSets, attemptKey(stage, stageAttempt)).speculatableTasks.unshift(index);
  send(dagEvents, { type: "SpeculativeTaskSubmitted", stage, attempt: stageAttempt, index });
}
