import { projection } from "../../checker/projection.ts";
import { activeExecutors } from "../../model/driver/backend.ts";
import type { TaskRecord } from "../../model/kernel/state/status.ts";
import type { World } from "../../model/world.ts";
import { invariant, never, neverOnceWorkEnds } from "../clause.ts";
import type { SparkInvariant } from "../invariant.ts";
import { jobAnnouncedTwice, stageAnnouncedTwice, taskAnnouncedTwice } from "./announcements.ts";
import { driverIsUp, hasJobs, liveJobs } from "./facts.ts";
import { eachAnnouncedTask, eachAttempt } from "./subjects.ts";

const unstartedTasks = projection(({ info, starts }: TaskRecord) => (starts < 1 ? info.id : undefined));

export const oneOutcome: SparkInvariant = invariant({
  name: "one-outcome",
  description: "Every attempt, stage attempt and job gets exactly one outcome, announced once and after its start",
  appliesTo: hasJobs,
  clauses: [
    never(
      "task-twice",
      "misreport",
      "A task's start or end is reported twice",
      eachAnnouncedTask((task) => taskAnnouncedTwice(task.info.id.replace("task ", ""), task)),
    ),
    never("stage-twice", "misreport", "A stage's start or end is reported twice", function* ({ history }) {
      for (const [key, stage] of Object.entries(history.stages)) yield stageAnnouncedTwice(key, stage);
    }),
    never("job-twice", "misreport", "A job's end is reported twice", function* ({ history }) {
      for (const [id, job] of Object.entries(history.jobs)) yield jobAnnouncedTwice(id, job);
    }),
    // Not among the tests that `audit` shares, as a log may have dropped the event.
    never("end-before-start", "misreport", "A task or stage ends before it starts", function* (world) {
      for (const id of unstartedTasks(world.history.tasks)) yield `The end of ${id} is announced before its start.`;
      for (const [key, { submissions }] of Object.entries(world.history.stages))
        if (submissions < 1) yield `Stage ${key} completed, but was never submitted.`;
    }),
    neverOnceWorkEnds(
      "task-unended",
      "hang",
      "The driver never hears that a task has ended",
      eachAttempt(({ info }, world) => {
        if (driverIsUp(world) && !world.history.tasks[info.id]?.outcomes.length)
          return `The driver never hears how ${info.id} ended.`;
      }),
    ),
    neverOnceWorkEnds("stage-unended", "hang", "A stage never completes", function* (world) {
      for (const [key, { completions }] of Object.entries(world.history.stages))
        if (completions === 0 && canRunTasks(world)) yield `Stage ${key} never completes.`;
    }),
    neverOnceWorkEnds("job-unended", "hang", "A job's end is never reported", function* (world) {
      for (const [id, { results }] of Object.entries(world.history.jobs))
        if (results.length === 0 && canRunTasks(world)) yield `Job ${id} gets no JobEnd.`;
    }),
  ],
});

export const progress: SparkInvariant = invariant({
  name: "progress",
  description: "Every live job ends, provided that its tasks do and that the cluster has an executor to give",
  appliesTo: hasJobs,
  clauses: [
    neverOnceWorkEnds("job-hangs", "hang", "A job never ends", function* (world) {
      for (const job of liveJobs(world)) {
        if (world.jvm.life === "lost" || (driverIsUp(world) && clusterIsExhausted(world))) return;
        yield `Job ${job} never ends, and its caller waits for ever.`;
      }
    }),
  ],
});

function canRunTasks(world: World): boolean {
  return driverIsUp(world) && !clusterIsExhausted(world);
}

function clusterIsExhausted({ cluster, backend }: World): boolean {
  return activeExecutors(backend).length === 0 && !Object.values(cluster.executors).includes("spare");
}
