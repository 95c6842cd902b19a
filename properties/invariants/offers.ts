import { activeExecutors } from "../../model/driver/backend.ts";
import { liveTaskSets } from "../../model/driver/pool.ts";
import { specOf } from "../../model/kernel/layout.ts";
import type { Attempt, TaskSetManager, World } from "../../model/world.ts";
import { invariant, never, neverForGood } from "../clause.ts";
import type { SparkInvariant } from "../invariant.ts";
import { deservesCopy, driverIsUp, hasJobs, type ScheduledTask, taskSets } from "./facts.ts";
import { eachTask, eachTaskSet } from "./subjects.ts";

export const fairOffers: SparkInvariant = invariant({
  name: "fair-offers",
  description: "Earlier jobs get cores first, and at rest none is free while a task or its copy could use it",
  appliesTo: hasJobs,
  clauses: [
    never(
      "job-passed-over",
      "waste",
      "A later job takes a core ahead of an earlier one",
      eachTaskSet((set, world) => {
        const tried = new Set(Object.values(set.attempts).map(({ info }) => info.index));
        if (set.isZombie || set.removed || tried.size >= set.tasks.length || !cameWithItsJob(world, set)) return;
        const later = liveTaskSets(world.scheduler).find(
          ({ priority, stage, attempts }) =>
            priority > set.priority && stage > set.stage && Object.keys(attempts).length > 0,
        );
        if (later) return `Job ${later.priority} got a core, while a task of job ${set.priority} had yet to get one.`;
      }),
    ),
    neverForGood(
      "task-waits",
      "waste",
      "A task waits although a core is free",
      eachTask((each, world) => {
        const [free] = each.running.length === 0 && isUnfinished(world, each) ? withFreeCore(world) : [];
        if (free) return `${each.name} waits, though ${free} has a free core.`;
      }),
    ),
    neverForGood(
      "no-copy",
      "waste",
      "A slow task gets no copy although a core is free",
      eachTask((each, world) => {
        const { name, set, task, tried, running } = each;
        if (running.length !== 1 || !deservesCopy(world, set, task.partition) || !isUnfinished(world, each)) return;
        const elsewhere = withFreeCore(world).find((id) => !ranOn(tried, id));
        if (elsewhere) return `${name} is slow and gets no copy, though ${elsewhere} has a free core.`;
      }),
    ),
  ],
});

function isUnfinished(world: World, { set, task }: ScheduledTask): boolean {
  return !set.isZombie && !task.successful && driverIsUp(world);
}

function withFreeCore({ backend }: World): string[] {
  return activeExecutors(backend).filter((id) => (backend.freeCores[id] ?? 0) > 0);
}

/** And so before anything of a later job. Not so a retry, a stage with input, or one that its job could skip at first. */
function cameWithItsJob(world: World, { stage, attempt, output }: TaskSetManager): boolean {
  if (attempt > 0 || specOf(world, output).reads?.length) return false;
  if (!("shuffle" in output)) return true;
  return !taskSets(world).some(
    (other) => other.stage < stage && "shuffle" in other.output && other.output.shuffle === output.shuffle,
  );
}

function ranOn(tried: readonly Attempt[], executor: string): boolean {
  return tried.some(({ info }) => info.executor === executor);
}
