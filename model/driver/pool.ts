/** Spark: `rootPool`, the task sets that have not finished. Each question is a projection, so a caller is cached by its answer. */
import { projection } from "../../checker/projection.ts";
import { entry } from "../kernel/collections.ts";
import { attemptKey, type ExecutorId } from "../kernel/events.ts";
import type { TaskSetManager } from "../kernel/state/driver.ts";
import { nextTask } from "./task-set-manager.ts";

type TaskSets<Set = TaskSetManager> = Readonly<Record<string, Set>>;

type Place = Pick<TaskSetManager, "priority" | "stage" | "attempt">;

/** Spark: `getSortedTaskSetQueue`, in FIFO mode. */
function sortedQueue(places: readonly Place[]): string[] {
  return places
    .toSorted(
      (left, right) => left.priority - right.priority || left.stage - right.stage || left.attempt - right.attempt,
    )
    .map(({ stage, attempt }) => attemptKey(stage, attempt));
}

/** The task sets of that queue which pass a test. */
function queuedSets<Key = void>(
  test: (set: TaskSetManager, key: Key) => boolean,
): <Set extends TaskSetManager>(scheduler: { readonly taskSets: TaskSets<Set> }, key: Key) => Set[] {
  const keysIn = projection((set: TaskSetManager, key: Key) => {
    if (!set.removed && test(set, key)) return { attempt: set.attempt, priority: set.priority, stage: set.stage };
  }, sortedQueue);
  return ({ taskSets }, key) => keysIn(taskSets, key).map((name) => entry(taskSets, name));
}

export const liveTaskSets = queuedSets(() => true);
export const setsThatRanOn = queuedSets(({ attempts }, executor: ExecutorId) =>
  Object.values(attempts).some(({ info }) => info.executor === executor),
);
export const setsOfStage = queuedSets((set, stage: number) => set.stage === stage);
export const setsWithTasksLeft = queuedSets(
  ({ isZombie, pendingTasks, speculatableTasks }) => !isZombie && pendingTasks.length + speculatableTasks.length > 0,
);

export const hasTaskFor: (taskSets: TaskSets, executor: ExecutorId) => boolean = projection(
  (set: TaskSetManager, executor: ExecutorId) => (!set.removed && nextTask(set, executor) ? true : undefined),
  (sets) => sets.length > 0,
);
