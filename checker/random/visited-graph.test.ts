import fc from "fast-check";
import { expect, test } from "vitest";
import { ConditionTable, watchMask } from "../condition-table.ts";
import { Cursor } from "../cursor.ts";
import { Machine } from "../machine.ts";
import { ANY_PACE } from "../paces.ts";
import { generateSystem, systemShapes } from "../testing/generated-systems.ts";
import { VisitedGraph } from "./visited-graph.ts";

const walks = fc.array(fc.array(fc.nat(), { maxLength: 12, size: "max" }), { minLength: 6 });

test.each([3, 1000])("a graph with room for %i states agrees with a cursor", (capacity) => {
  const agrees = fc.property(systemShapes, walks, (shape, runs) => {
    const { system, invariants } = generateSystem(shape);
    const { conditions, claims } = new ConditionTable({ invariants });
    const machine = new Machine(system, conditions);
    const [graph, cursor, mask] = [new VisitedGraph(machine, capacity), new Cursor(machine), watchMask(claims, [])];
    for (const choices of runs) {
      graph.restart();
      cursor.restore();
      for (const choice of choices) {
        const enabled = cursor.enabled();
        const offered = graph.actions.slice(0, graph.gather());
        const last = { keepsOrder: true, winner: (_, count) => count - 1 };
        const isEnabled = (action) => enabled.some((transition) => transition.action === action);
        expect(graph.choose(ANY_PACE, last)).toBe(offered.findLast(isEnabled));
        const names = (actions) => actions.map(({ name }) => name).sort();
        expect(names(offered.filter((action) => graph.find(action)))).toEqual(
          names(enabled.map(({ action }) => action)),
        );
        for (const workEnds of [false, true]) expect(graph.isStuck(workEnds)).toBe(cursor.isStuck(workEnds));
        expect(graph.holdsAll(mask)).toBe(cursor.holdsAll(mask));
        expect(conditions.map((_, at) => graph.holds(at))).toEqual(conditions.map((_, at) => cursor.holds(at)));
        const next = enabled[choice % enabled.length];
        if (!next) break;
        graph.take(graph.find(next.action));
        cursor.take(next);
      }
      expect(graph.cursor().state).toEqual(cursor.state);
    }
  });
  fc.assert(agrees, { seed: 1, numRuns: 100, unbiased: true });
});
