/** Clauses that speak of one subject at a time. Search asks them once for each subject, whatever the others are doing. */

import { entry } from "../../model/kernel/collections.ts";
import type { TaskRecord } from "../../model/kernel/state/status.ts";
import type { ExecutorWorld, TaskSetManager, World } from "../../model/world.ts";
import { type EachSubject, firstProblem, type ProblemOf } from "../clause.ts";
import { type Assigned, announcedTasks, attemptsOfSet, type ScheduledTask, taskSets, tasksOfSet } from "./facts.ts";

const executorIndexes = ({ executors }: World): number[] => [...executors.keys()];

/** Every stage attempt so far. */
export function eachTaskSet(problemOf: ProblemOf<TaskSetManager>): EachSubject<TaskSetManager> {
  return { subjects: taskSets, problemOf };
}

/** Every task of every stage attempt so far. */
export function eachTask(problemOf: ProblemOf<ScheduledTask>): EachSubject<TaskSetManager> {
  return eachTaskSet((set, world) => firstProblem(tasksOfSet(set), problemOf, world));
}

/** Every attempt that the driver ever assigned. */
export function eachAttempt(problemOf: ProblemOf<Assigned>): EachSubject<TaskSetManager> {
  return eachTaskSet((set, world) => firstProblem(attemptsOfSet(set), problemOf, world));
}

/** What listeners were told of each attempt. */
export function eachAnnouncedTask(problemOf: ProblemOf<TaskRecord>): EachSubject<TaskRecord> {
  return { subjects: announcedTasks, problemOf };
}

export function eachExecutor(problemOf: ProblemOf<ExecutorWorld>): EachSubject<number> {
  return { subjects: executorIndexes, problemOf: (index, world) => problemOf(entry(world.executors, index), world) };
}
