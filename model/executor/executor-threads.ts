import { match } from "ts-pattern";
import { SHUTDOWN_WAITS } from "../jvm/hooks.ts";
import { advance, nextCalls, waitOf } from "../jvm/threads.ts";
import type { Context, Layout, Node } from "../kernel/layout.ts";
import type { Rules } from "../kernel/rule.ts";
import { executorRule } from "../kernel/rule.ts";
import type { ExecutorCall } from "../kernel/state/executor.ts";
import type { Blocking, ManagerCall } from "../kernel/state/threads.ts";
import { CALLS } from "./actions.ts";
import { askHasEnded, takeReply } from "./decommission.ts";
import { BACKEND_THREAD } from "./executor-backend.ts";
import { exit, finishRpcStop, halt, halting, recordStopStep, runHadoopHooks, stopExecutor } from "./shutdown.ts";
import { handleSignal } from "./signals.ts";

/** Where the RPC endpoints without a loop of their own run. */
export const SHARED_LOOP_THREAD = "dispatcher-event-loop";

type Stepped = Exclude<ExecutorCall, ManagerCall>;

const WAITS: Readonly<Partial<Record<Stepped["method"], Blocking>>> = {
  ...SHUTDOWN_WAITS,
  "DedicatedMessageLoop.stop": { need: { thread: BACKEND_THREAD, through: "pool termination" } },
  "SharedMessageLoop.stop": { need: { thread: SHARED_LOOP_THREAD, through: "pool termination" } },
};

export function executorBlocking(next: ExecutorCall): Blocking {
  return "ofManager" in next ? next : (WAITS[next.method] ?? {});
}

/** Steps every thread that is part-way through stopping the executor. */
export function executorThreadsRule(layout: Layout, node: Node): Rules<typeof CALLS> {
  return executorRule(layout, node, {
    pace: "prompt",
    actions: CALLS,
    touches: [halting(node), { reads: [layout.driver.backend, layout.driver.jvm], writes: [node.blocks] }],
    options: (view) => {
      const jvm = view.read(node.jvm);
      return nextCalls(jvm).flatMap(({ thread, next }) => {
        if ("ofManager" in next || waitOf(jvm, thread, executorBlocking(next).need)) return [];
        if (next.method === "RpcEndpointRef.askSync" && !askHasEnded(view, node)) return [];
        return [{ thread, kind: next.method, run: (context) => step(context, node, thread, next) }];
      });
    },
  });
}

function step(context: Context, node: Node, thread: string, next: Stepped): void {
  const { edit } = context;
  advance(edit(node.jvm), thread);
  match(next)
    .with({ method: "ActionHandler.handle" }, ({ signal, cause }) => handleSignal(context, node, thread, signal, cause))
    .with({ method: "Shutdown.exit" }, ({ code, cause }) => exit(context, node, thread, code, cause))
    .with({ method: "ShutdownHookManager.executeShutdown" }, () => runHadoopHooks(context, node))
    .with({ method: "Executor.stop" }, ({ cause }) => stopExecutor(context, node, thread, cause))
    .with({ method: "RpcEndpointRef.askSync" }, () => takeReply(context, node))
    .with({ method: "Dispatcher.stop" }, () => {
      edit(node.backend).rpc = "stopped";
    })
    .with({ method: "DedicatedMessageLoop.stop" }, { method: "FutureTask.get" }, () => {})
    .with({ method: "SharedMessageLoop.stop" }, ({ cause }) => finishRpcStop(context, node, cause))
    .with({ method: "DiskBlockManager.doStop" }, ({ method }) => recordStopStep(edit(node.jvm), method))
    .with({ method: "Shutdown.halt" }, ({ code, cause }) => {
      context.say(`the exit code is ${code}`);
      halt(context, node, code, cause);
    })
    .exhaustive();
}
