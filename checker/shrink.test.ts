import { expect, test } from "vitest";
import { ConditionTable } from "./condition-table.ts";
import { Cursor } from "./cursor.ts";
import { Machine } from "./machine.ts";
import { shrink } from "./shrink.ts";
import { counter, countTo, toyRule, toySystem } from "./testing/toys.ts";

test("deletes steps that come after a goal's trigger has passed", () => {
  const [a, noise, busy] = ["a", "noise", "busy"].map((name) => counter(name));
  const keepBusy = toyRule("busy", "prompt", { reads: [a], writes: [busy] }, ({ read, edit }) => {
    if (read(a).count < 3) edit(busy).count++;
  });
  const eventually = { after: { holds: ({ read }) => read(a).count === 1 }, holds: () => false };
  const { conditions, claims } = new ConditionTable({ invariants: [{ name: "answered", eventually }] });
  const system = toySystem(countTo(3, a, "outside"), countTo(9, noise, "outside"), keepBusy);
  const cursor = new Cursor(new Machine(system, conditions));
  const named = (kind) => cursor.enabled().find(({ action }) => action.kind === kind).action;
  const actions = ["a", "a", "noise", "noise", "noise", "a"].map(named);
  expect(shrink(cursor, claims[0], { actions }).actions.map(({ kind }) => kind)).toEqual(["a", "a", "a"]);
});
