import { type Claim, ConditionTable } from "./condition-table.ts";
import { Cursor } from "./cursor.ts";
import { ClaimMonitor, LoopWatch } from "./fairness.ts";
import type { Invariant } from "./invariant.ts";
import { Machine, type Transition } from "./machine.ts";
import type { Replay, TraceStep, Violation } from "./result.ts";
import type { Channel, Part, System } from "./system.ts";

type Sent = TraceStep["sent"][number];

/** Runs actions from the initial state, narrates them, and says whether they still break the invariant. */
export function replay<World>(
  system: System<World>,
  invariant: Invariant<World>,
  violation: Omit<Violation, "actions">,
): Replay<World> {
  const { conditions, claims } = new ConditionTable({ invariants: [invariant] });
  const [claim = { name: invariant.name, always: undefined, goal: undefined }] = claims;
  const cursor = new Cursor(new Machine(system, conditions));
  const narrator = new Narrator(cursor);
  const { steps } = narrator;
  const loop = new LoopWatch();
  const monitor = new ClaimMonitor(cursor, claim);
  const { steps: actions, loopStart = actions.length } = violation;

  const account = (broken: Replay<World>["broken"]): Pick<Replay<World>, "broken" | "explanation"> | undefined =>
    broken && { broken, explanation: invariant[broken]?.explain?.(cursor.world()) };

  let finding = account(monitor.observe());
  for (const [index, action] of actions.entries()) {
    const transition = cursor.matching(action);
    if (!transition) return { outcome: "diverged", steps, finalWorld: cursor.world() };
    if (index >= loopStart && missesGoal(cursor, claim)) loop.leave(cursor, transition.action);
    else loop.forget();
    narrator.take(transition);
    finding = account(monitor.observe()) ?? finding;
  }
  if (
    claim.goal &&
    monitor.triggered &&
    loop.fairLoops(cursor, claim.goal.assumesWorkEnds).includes(actions.length - loopStart)
  ) {
    finding = account("eventually");
  }
  return { outcome: finding ? "reproduced" : "not-reproduced", steps, finalWorld: cursor.world(), ...finding };
}

function missesGoal(cursor: Cursor, { goal }: Claim): boolean {
  return goal !== undefined && !cursor.holds(goal.condition);
}

function identify({ name, owner }: Part | Channel): { name: string; owner?: string } {
  return owner === undefined ? { name } : { name, owner };
}

class Narrator {
  readonly steps: TraceStep[] = [];
  private readonly cursor: Cursor;
  private readonly inFlight: Sent[][];

  constructor(cursor: Cursor) {
    this.cursor = cursor;
    this.inFlight = cursor.machine.slots.all.map(() => []);
  }

  take(transition: Transition): void {
    const { cursor } = this;
    const { slots } = cursor.machine;
    const { name, process, actor, kind, label, footprint } = transition.action;
    const before = cursor.snapshot();
    const recorded = cursor.machine.narrate(transition.candidate, cursor.extendedState);
    cursor.take(transition);

    const taken = footprint.from === undefined ? undefined : this.inFlight[footprint.from]?.shift();
    if (taken) taken.takenBy = this.steps.length;
    const sent = recorded.sent.map(({ slot, channel, message }) => {
      const sending = { ...identify(channel), message };
      this.inFlight[slot]?.push(sending);
      return sending;
    });
    const changes = slots.all.flatMap((holder, slot) => {
      const [was = 0, is = 0] = [before[slot], cursor.state[slot]];
      return was === is
        ? []
        : { ...identify(holder), before: slots.content(slot, was), after: slots.content(slot, is) };
    });
    this.steps.push({ action: name, process, actor, kind, text: recorded.clauses.join("; ") || label, changes, sent });
  }
}
