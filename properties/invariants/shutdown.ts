import { SIGNAL_EXIT_CODES } from "../../model/executor/exit-codes.ts";
import { SHUTDOWN_LOCK } from "../../model/jvm/hooks.ts";
import { dispatchThread } from "../../model/status/listener-bus.ts";
import { driverCycles, executorCycles, type WaitCycle } from "../../model/waits.ts";
import type { World } from "../../model/world.ts";
import { invariant, never, neverForGood } from "../clause.ts";
import type { Clause, SparkInvariant } from "../invariant.ts";
import { driverIsUp, liveJobs } from "./facts.ts";
import { eachExecutor } from "./subjects.ts";

export const noWaitCycle: SparkInvariant = invariant({
  name: "no-wait-cycle",
  description: "No set of threads waits on itself, even where a timeout would end the wait",
  clauses: [
    never("driver", "hang", "The driver deadlocks", (world) => driverCycles(world).map(deadlock)),
    never(
      "executor",
      "hang",
      "An executor deadlocks",
      eachExecutor((executor) => executorCycles(executor).map(deadlock)[0]),
    ),
  ],
});

function deadlock({ process, timeout }: WaitCycle): string {
  return `Threads of ${process === "driver" ? "the driver" : process} wait for each other${timeout ? "" : ", and only a kill ends that"}.`;
}

const EXITS_FINISH: readonly Clause[] = [
  neverForGood("executor-exit", "hang", "An executor that has begun to stop never exits", function* ({ executors }) {
    for (const { id, process } of executors) {
      if (process.life === "running" && process.stopCause) yield `The JVM of ${id} has begun to stop, and never exits.`;
    }
  }),
  neverForGood("context-stop", "hang", "SparkContext.stop never returns", function* ({ jvm }) {
    if (jvm.life === "stopping") yield "SparkContext.stop never returns.";
  }),
  neverForGood("driver-exit", "hang", "A driver that has begun to exit never does", function* ({ jvm }) {
    if (jvm.locks[SHUTDOWN_LOCK]) yield "The driver's JVM has begun to exit, and never halts.";
  }),
];

export const shutdownTerminates: SparkInvariant = invariant({
  name: "shutdown-terminates",
  description: "A process that has begun to exit does exit, with no kill from outside",
  clauses: EXITS_FINISH,
});

export const cleanStop: SparkInvariant = invariant({
  name: "clean-stop",
  description: "What is told to stop runs each stop step once, ends its threads and releases its callers",
  clauses: [
    never("outlives-process", "waste", "A task or thread outlives its executor", function* ({ executors }) {
      for (const { id, jvm, executor } of executors.filter(({ process }) => process.life === "exited")) {
        const [leftover] = Object.keys({ ...jvm.stacks, ...jvm.locks, ...executor.runningTasks });
        if (leftover) yield `${leftover} outlives the process of ${id}.`;
      }
    }),
    never("step-twice", "failure", "An executor runs its shutdown twice", function* ({ executors }) {
      for (const { id, jvm } of executors) {
        if (new Set(jvm.stopSteps).size < jvm.stopSteps.length) yield `A stop step of ${id} took effect twice.`;
      }
    }),
    never(
      "hook-cut-short",
      "failure",
      "The driver exits before its stop has closed the event log",
      function* ({ jvm }) {
        // Only Hadoop's timeout ends the hook early. The JVM then halts by itself, with no kill from outside.
        if (jvm.stoppedByHook && jvm.life === "lost" && jvm.exitCode !== SIGNAL_EXIT_CODES.KILL)
          yield "The shutdown hook ran out of time, so the rest of SparkContext.stop was skipped.";
      },
    ),
    ...EXITS_FINISH,
    neverForGood("context-runs-on", "hang", "The SparkContext runs on after a fatal error", function* (world) {
      if (!driverIsUp(world)) return;
      const listenerDied = world.bus.queues.shared?.fault === "fatal" && !world.jvm.stacks[dispatchThread("shared")];
      if (listenerDied || world.dag.error) yield "A driver thread has failed, but the SparkContext runs on.";
    }),
    neverForGood("queue-thread", "waste", "A listener queue's thread outlives its listeners", function* (world) {
      if (driverIsUp(world) && world.bus.queues.shared?.listenerRemoved && world.jvm.stacks[dispatchThread("shared")])
        yield "A queue has lost its last listener, but its thread never ends.";
    }),
    neverForGood("executor-runs-on", "hang", "An executor runs on after its driver is gone", function* (world) {
      for (const { id, process } of driverIsUp(world) ? [] : world.executors) {
        if (process.life === "running") yield `The driver is gone, but ${id} runs on.`;
      }
    }),
    neverForGood("driver-thread", "hang", "A driver thread outlives SparkContext.stop", function* (world) {
      for (const thread of hasStopped(world) ? Object.keys(world.jvm.stacks).sort() : [])
        yield `The SparkContext has stopped, but ${thread} never ends.`;
    }),
    neverForGood("caller-waits", "hang", "A job's caller waits for ever after SparkContext.stop", function* (world) {
      for (const job of hasStopped(world) ? liveJobs(world) : [])
        yield `The SparkContext has stopped, but the caller of job ${job} waits for ever.`;
    }),
    neverForGood("ui-job-running", "misreport", "The UI shows a job as running after the stop", function* (world) {
      if (!hasStopped(world) || world.bus.queues.appStatus?.dropped !== 0) return;
      if (Object.values(world.statusStore.jobs).includes("running"))
        yield "The SparkContext has stopped, but the status store never hears how a job ended.";
    }),
    neverForGood("end-unreported", "misreport", "A stop leaves a job or stage with no end event", function* (world) {
      if (!hasStopped(world)) return;
      const { jobs, stages } = world.history;
      for (const [job, { results }] of Object.entries(jobs))
        if (results.length === 0) yield `The SparkContext has stopped, but job ${job} got no JobEnd.`;
      for (const [key, { completions }] of Object.entries(stages))
        if (completions === 0) yield `The SparkContext has stopped, but stage ${key} never completed.`;
    }),
  ],
});

function hasStopped({ jvm }: World): boolean {
  return jvm.life === "stopped";
}
