import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Cursor } from "../cursor.ts";
import { searchExhaustive } from "../exhaustive.ts";
import { forAll } from "../invariant.ts";
import { Machine } from "../machine.ts";
import { flatProjection, keysOf, projection, valuesOf } from "../projection.ts";
import { PlainEngine } from "../testing/plain-engine.ts";
import { toyRule, toySystem } from "../testing/toys.ts";

const tableOf = (rows) => ({ name: "table", initial: { rows, note: 0 }, byField: true, byEntry: ["rows"] });
const total = projection(
  ({ count }) => count || undefined,
  (counts) => counts.reduce((sum, count) => sum + count, 0),
);
const twiceEach = flatProjection(({ count }, least) => (count >= least ? [count, count] : []));

const EDITS = {
  add: (table, key) => {
    table.rows[key] ??= { count: 0 };
  },
  flip: ({ rows }, key) => {
    if (rows[key]) rows[key].count ^= 1;
  },
  remove: ({ rows }, key) => delete rows[key],
  copy: ({ rows }, key) => rows.b && Object.assign(rows, { [key]: { ...rows.b } }),
  replaceAll: (table, key) => Object.assign(table, { rows: { [key]: table.rows[key] ?? { count: 1 } } }),
  noteTotal: (table) => Object.assign(table, { note: total(table.rows) % 2 }),
  noteKeys: (table) => Object.assign(table, { note: Object.keys(table.rows).length % 2 }),
  noteOrder: (table) => Object.assign(table, { note: Number(keysOf(table.rows).at(-1) === "b") }),
  noteThird: (table, key) => Object.assign(table, { note: twiceEach(table.rows, Number(key === "a"))[2] ?? 0 }),
  notePresence: (table, key) => Object.assign(table, { note: Number(key in table.rows) }),
};

const edits = fc.array(fc.tuple(fc.constantFrom(...Object.keys(EDITS)), fc.constantFrom("a", "b", "c")), {
  minLength: 1,
  maxLength: 3,
});

test("any edits of a record reach the same states by entry as with no cache, and conditions agree in each", () => {
  let largest = 0;
  const agrees = fc.property(fc.array(edits, { minLength: 2, maxLength: 6 }), (recipes) => {
    const table = tableOf({ b: { count: 0 } });
    const rules = recipes.map((recipe, index) =>
      toyRule(`r${index}`, "prompt", { writes: [table] }, ({ edit }) => {
        for (const [name, key] of recipe) EDITS[name](edit(table), key);
      }),
    );
    const subjects = ({ read }) => valuesOf(read(table).rows);
    const conditions = [
      ({ read }) => total(read(table).rows) < 2,
      forAll({ subjects, passes: ({ count }) => count === 0 }),
      forAll({ subjects, passes: ({ count }, { read }) => count === 0 || read(table).note === 0 }),
    ].map((holds) => ({ holds, byField: true }));
    const system = toySystem(...rules);
    const plain = new PlainEngine(system);
    const cursor = new Cursor(new Machine(system, conditions));
    const snapshots = new Map([[plain.nodes[0], cursor.snapshot()]]);
    for (const node of plain.nodes) {
      cursor.restore(snapshots.get(node));
      expect([cursor.world().read(table)]).toEqual(node.contents);
      const truths = conditions.map(({ holds }) => holds(plain.world(node)));
      expect(conditions.map((_, at) => cursor.holds(at))).toEqual(truths);
      const enabled = cursor.enabled();
      expect(enabled.map(({ action }) => action.name)).toEqual(node.edges.map(({ name }) => name));
      for (const [at, { to }] of node.edges.entries()) {
        cursor.restore(snapshots.get(node));
        cursor.take(enabled[at]);
        expect([cursor.world().read(table)]).toEqual(to.contents);
        snapshots.set(to, cursor.snapshot());
      }
    }
    expect(searchExhaustive(system, { invariants: [] }).states).toBe(plain.nodes.length);
    largest = Math.max(largest, plain.nodes.length);
  });
  fc.assert(agrees, { seed: 1, numRuns: 300, unbiased: true });
  expect(largest).toBeGreaterThan(20);
});

test.each([
  ["read", ({ read }, table) => read(table)],
  ["edited", ({ edit }, table) => edit(table)],
])("a record that is %s is sent and stored as it stands, whatever its keys", (_, open) => {
  const table = tableOf({ a: { count: 1 }, constructor: { count: 2 } });
  const [mail, shelf] = [{ name: "mail" }, { name: "shelf", initial: { z: 1 } }];
  const post = toyRule("post", "prompt", { writes: [table, shelf], sends: [mail] }, (step) => {
    step.send(mail, { before: 1, table: open(step, table) });
    step.edit(shelf).rows = open(step, table).rows;
  });
  const cursor = new Cursor(new Machine(toySystem(post)));
  cursor.take(cursor.enabled()[0]);
  expect(cursor.world().queued(mail)).toEqual([{ before: 1, table: table.initial }]);
  expect(cursor.world().read(shelf)).toEqual({ rows: table.initial.rows, z: 1 });
});

test("a view lists its keys as the plain record does", () => {
  const table = tableOf({ b: {}, 10: {}, 2: {}, a: {} });
  const list = toyRule("list", "prompt", { writes: [table] }, ({ read, edit }) => {
    const asRead = Object.keys(read(table).rows);
    edit(table).note = [asRead, Object.keys(edit(table).rows)];
  });
  const cursor = new Cursor(new Machine(toySystem(list)));
  cursor.take(cursor.enabled()[0]);
  const { rows, note } = cursor.world().read(table);
  expect(note).toEqual([Object.keys(rows), ["2", "10", "a", "b"]]);
});

describe("with two entries that each count to 9", () => {
  const table = tableOf({ x: { count: 0 }, y: { count: 0 } });
  const raise = (key, onRun = () => {}) =>
    toyRule(key, "prompt", { writes: [table] }, ({ edit }) => {
      onRun();
      const row = edit(table).rows[key];
      row.count = Math.min(row.count + 1, 9);
    });
  const search = (holds, x = raise("x")) =>
    searchExhaustive(toySystem(x, raise("y")), { invariants: [{ name: "asked", always: { holds, byField: true } }] });

  test("a move runs once for each value of its entry", () => {
    let calls = 0;
    const counted = raise("x", () => calls++);
    expect([search(() => true, counted).states, calls]).toEqual([100, 10]);
  });

  test("a condition is asked once for each answer of a projection", () => {
    let calls = 0;
    search(({ read }) => ++calls > 0 && total(read(table).rows) < 19);
    expect(calls).toBe(19);
  });

  test("a projection looks at each value of an entry once", () => {
    let calls = 0;
    const counted = projection(({ count }) => (++calls > 0 ? count : undefined));
    search(({ read }) => counted(read(table).rows).length === 2);
    expect(calls).toBe(20);
  });

  test("a move that asks after its edit is not run again for what the projection ignores", () => {
    let calls = 0;
    const full = projection(({ count }) => count === 9 || undefined);
    const x = toyRule("x", "prompt", { writes: [table] }, ({ edit }) => {
      calls++;
      const { rows } = edit(table);
      rows.x.count = Math.min(rows.x.count + 1, 9);
      edit(table).note = Math.min(full(rows).length, 0);
    });
    expect([search(() => true, x).states, calls]).toEqual([100, 20]);
  });

  test("a condition is asked once for each subject", () => {
    let calls = 0;
    search(forAll({ subjects: ({ read }) => valuesOf(read(table).rows), passes: () => ++calls > 0 }));
    expect(calls).toBe(10);
  });

  test("an entry cannot be set where it is only read", () => {
    expect(() => search(({ read }) => Object.assign(read(table).rows, { z: 1 }))).toThrow("is read only");
  });
});

test.each([
  ["an entry's name", (table) => Object.assign(table.rows, { ["__proto__"]: { count: 1 } })],
  ["a key within an entry", (table) => Object.assign(table.rows, { a: { ["__proto__"]: 1 } })],
])('"__proto__" is refused as %s, though no copy of the value is asked for', (_, recipe) => {
  const table = tableOf({});
  const rule = toyRule("set", "prompt", { writes: [table] }, ({ edit }) => recipe(edit(table)));
  expect(() => searchExhaustive(toySystem(rule), { invariants: [] })).toThrow('may not have the key "__proto__"');
});
