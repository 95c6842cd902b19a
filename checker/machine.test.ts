import fc from "fast-check";
import { produce } from "immer";
import { describe, expect, test } from "vitest";
import { DecisionTrees, UNKNOWN } from "./cache/decision-trees.ts";
import { Slots } from "./cache/slots.ts";
import { StateSet } from "./cache/state-set.ts";
import { Cursor } from "./cursor.ts";
import { searchExhaustive } from "./exhaustive.ts";
import { Machine } from "./machine.ts";
import { counter, countTo, toyRule, toySystem } from "./testing/toys.ts";

const [a, b] = [counter("a"), counter("b", "executor 1")];
const mail = { name: "mail" };
const explore = (...rules) => searchExhaustive(toySystem(...rules), { invariants: [] });

describe("a step", () => {
  test("ignores key order and keys set to undefined", () => {
    const part = { name: "part", initial: { value: { x: 1, y: 2 } } };
    const rewrite = toyRule("rewrite", "prompt", { writes: [part] }, ({ edit }) => {
      edit(part).value = { z: undefined, y: 2, x: 1 };
    });
    expect(explore(rewrite)).toMatchObject({ states: 1, untaken: ["rewrite"] });
  });

  test("tells apart values that only look alike", () => {
    const values = [1, "1", [1], { 0: 1 }, [], {}, null, "", false, 0, [[]], [null]];
    const part = { name: "part", initial: {} };
    const rules = values.map((value, index) =>
      toyRule(`set ${index}`, "prompt", { writes: [part] }, ({ edit }) => Object.assign(edit(part), { value })),
    );
    expect(explore(...rules).states).toBe(values.length + 1);
  });

  test("reads its own edits, and sends a copy of a draft", () => {
    const system = toySystem(
      toyRule("post", "prompt", { writes: [a], sends: [mail] }, ({ read, edit, send }) => {
        edit(a).count = 5;
        send(mail, { seen: read(a).count, draft: edit(a) });
        edit(a).count = 6;
      }),
    );
    const cursor = new Cursor(new Machine(system));
    cursor.take(cursor.enabled()[0]);
    expect(cursor.world().queued(mail)).toEqual([{ seen: 5, draft: { count: 5 } }]);
    expect(cursor.world().read(a)).toEqual({ count: 6 });
  });

  test.each([
    ["a copy of a small part", 1, false],
    ["a draft of a large one", 200, false],
    ["copies of small fields", 1, true],
    ["a draft of a large field", 200, true],
  ])("edits %s as immer does", (_, length, byField) => {
    const initial = { rows: Array.from({ length }, (_, id) => ({ id, tags: ["old"] })), gone: 1, kept: { x: 1 } };
    const part = { name: "part", initial, byField };
    const recipe = (draft) => {
      draft.rows[0].tags.push("new");
      draft.rows.unshift({ id: -1, tags: draft.rows[0].tags.slice(1) });
      draft.kept = { y: 1 };
      delete draft.gone;
      draft.added = { keys: Object.keys(draft).sort(), hadGone: "gone" in draft };
      draft.added.first = draft.rows[1];
    };
    const system = toySystem(toyRule("edit", "prompt", { writes: [part] }, ({ edit }) => recipe(edit(part))));
    const cursor = new Cursor(new Machine(system));
    const before = cursor.world();
    cursor.take(cursor.enabled()[0]);
    expect(cursor.world().read(part)).toEqual(produce(initial, recipe));
    expect(before.read(part)).toEqual(initial);
  });

  test("runs once for each value of what it reads", () => {
    let calls = 0;
    const counting = toyRule("counting", "prompt", { reads: [b], writes: [a] }, ({ read, edit }) => {
      calls++;
      if (read(a).count < 9) edit(a).count++;
    });
    expect(explore(counting, countTo(9, b)).states).toBe(100);
    expect(calls).toBe(10);
  });
});

describe("a part that is cached by field", () => {
  const part = { name: "part", initial: { x: 0, y: 0 }, byField: true };
  const raise = (field, onRun = () => {}) =>
    toyRule(field, "prompt", { writes: [part] }, ({ edit }) => {
      onRun();
      edit(part)[field] = Math.min((edit(part)[field] ?? 0) + 1, 9);
    });

  test.each(["x", "absent at first"])("runs a move once for each value of the field %s", (field) => {
    let calls = 0;
    expect(
      explore(
        raise(field, () => calls++),
        raise("y"),
      ).states,
    ).toBe(100);
    expect(calls).toBe(10);
  });

  test.each([
    [true, 10],
    [false, 100],
  ])("asks a condition with byField %s so many times: %i", (byField, expected) => {
    let calls = 0;
    const always = { byField, holds: ({ read }) => ++calls > 0 && read(part).x < 10 };
    searchExhaustive(toySystem(raise("x"), raise("y")), { invariants: [{ name: "low", always }] });
    expect(calls).toBe(expected);
  });

  test("gives any other condition plain, frozen values that it may keep", () => {
    const kept = [];
    const always = { holds: ({ read }) => kept.push(read(part)) > 0 };
    searchExhaustive(toySystem(raise("x")), { invariants: [{ name: "kept", always }] });
    expect(kept).toEqual(Array.from({ length: 10 }, (_, x) => ({ x, y: 0 })));
    expect(kept.every(Object.isFrozen)).toBe(true);
  });

  test("is sent as it stands, and cannot be changed where it is only read", () => {
    const post = toyRule("post", "prompt", { reads: [part], sends: [mail] }, ({ read, send }) =>
      send(mail, read(part)),
    );
    const cursor = new Cursor(new Machine(toySystem(raise("z"), post)));
    for (const choice of [1, 0, 1]) cursor.take(cursor.enabled()[choice]);
    expect(cursor.world().queued(mail)).toEqual([
      { x: 0, y: 0 },
      { x: 0, y: 0, z: 1 },
    ]);
    for (const field of ["x", "z"]) {
      const stray = toyRule("stray", "prompt", { reads: [part] }, ({ read }) =>
        Object.assign(read(part), { [field]: 1 }),
      );
      expect(() => explore(stray)).toThrow(TypeError);
    }
  });

  test("lists its keys in the order of its plain value, where numbers go by size", () => {
    const record = { name: "record", initial: { 9: true, 10: true, all: true }, byField: true };
    const list = toyRule("list", "prompt", { reads: [record], sends: [mail] }, ({ read, send }) =>
      send(mail, Object.keys(read(record))),
    );
    const cursor = new Cursor(new Machine(toySystem(list)));
    cursor.take(cursor.enabled()[0]);
    expect(cursor.world().queued(mail)).toEqual([Object.keys(cursor.world().read(record))]);
  });

  test.each([1, 200])("is stored as it stands in a field of %i rows", (length) => {
    const log = { name: "log", initial: { rows: Array.from({ length }, (_, id) => ({ id })) }, byField: true };
    const note = toyRule("note", "prompt", { reads: [part], writes: [log] }, ({ read, edit }) => {
      edit(log).rows.push(read(part));
    });
    const cursor = new Cursor(new Machine(toySystem(raise("x"), note)));
    for (const choice of [1, 0, 1, 0]) cursor.take(cursor.enabled()[choice]);
    expect(cursor.world().read(log).rows.slice(length)).toEqual([
      { x: 0, y: 0 },
      { x: 1, y: 0 },
    ]);
  });

  test("is read only within a rule's footprint", () => {
    const stray = toyRule("stray", "prompt", {}, ({ read }) => read(part).x);
    expect(() => explore(stray, raise("x"))).toThrow('reads "part", which is outside its footprint');
  });
});

describe("a mistake in a model is named", () => {
  test.each([
    [
      "reads",
      ({ read }) => read(b),
      'The rule for stray in toy reads "b" of executor 1, which is outside its footprint',
    ],
    ["edits", ({ edit }) => edit(a), 'The rule for stray in toy edits "a", which is outside its footprint'],
    ["sends", ({ send }) => send(mail, 1), 'The rule for stray in toy sends to "mail", which is outside its footprint'],
    ["unlisted", ({ read }) => read(counter("c")), '"c" is not among the system'],
    ["mutates", ({ read }) => read(a).count++, "read only"],
  ])("%s", (_, run, message) => {
    const others = toyRule("others", "prompt", { writes: [b], sends: [mail] }, () => {});
    expect(() => explore(toyRule("stray", "prompt", { reads: [a] }, run), others)).toThrow(message);
  });

  test("a value that is not JSON", () => {
    const rule = toyRule("post", "prompt", { sends: [mail] }, ({ send }) => send(mail, new Set([1])));
    expect(() => explore(rule)).toThrow("plain JSON, not a Set");
  });

  test("an undeclared kind", () => {
    expect(() => explore({ ...countTo(1, a), kinds: ["other"] })).toThrow('offers the kind "a" without declaring it');
  });

  test("a world that reads eagerly", () => {
    expect(() => new Machine({ ...toySystem(countTo(1, a)), world: ({ read }) => read(a) })).toThrow(
      "must read lazily",
    );
  });

  test("two enabled moves with one name", () => {
    const cursor = new Cursor(new Machine(toySystem(countTo(1, a), countTo(2, a))));
    expect(() => cursor.matching({ kind: "a", process: "toy", thread: "a", args: {} })).toThrow("are both");
  });
});

test("a decision tree recalls exactly what it learnt, however its values are spread", () => {
  const values = fc.oneof(fc.nat(5), fc.nat(60), fc.nat(100_000));
  const states = fc.uniqueArray(fc.tuple(values, values), { selector: String, maxLength: 120, size: "max" });
  const recalls = fc.property(states, (all) => {
    const [trees, learnt] = [new DecisionTrees(new Slots({ parts: [a, b], channels: [] })), all.slice(0, -10)];
    const tree = learnt.reduce((known, state, result) => trees.learn(known, Int32Array.from(state), [1, 0], result), 0);
    expect(all.map((state) => trees.recall(tree, Int32Array.from(state)))).toEqual(
      all.map((_, at) => (at < learnt.length ? at : UNKNOWN)),
    );
  });
  fc.assert(recalls, { seed: 1 });
});

test("a state set keeps every state exactly while its slots widen", () => {
  const states = Array.from({ length: 60_000 }, (_, n) => Int32Array.of(n % 7, n >> 3, n, (n * n) % 2 ** 30, n >> 15));
  const set = new StateSet(5);
  expect(states.every((state) => set.add(state))).toBe(true);
  expect(states.some((state) => set.add(state))).toBe(false);
  expect(states.every((state, index) => set.indexOf(state) === index && set.at(index).join() === state.join())).toBe(
    true,
  );
  expect(set.indexOf(Int32Array.of(8, 0, 0, 0, 0))).toBe(-1);
});

test("the memory estimate grows with the moves on offer", () => {
  const bytesWith = (count) => {
    const moves = Array.from({ length: count }, (_, at) => ({
      actor: "a",
      label: "",
      kind: "k",
      args: { at },
      run() {},
    }));
    const machine = new Machine(toySystem({ process: "toy", pace: "prompt", kinds: ["k"], moves: () => moves }));
    new Cursor(machine).gatherCandidates(machine.rulesWhere(() => true));
    return machine.bytes;
  };
  // A candidate of the Spark model was measured at about 700 bytes.
  expect(bytesWith(1001) - bytesWith(1)).toBeGreaterThan(1000 * 700);
});

test("a condition that is never asked the same twice stops filling the cache, and is still right", () => {
  const clock = counter("clock");
  const early = { holds: ({ read }) => read(clock).count < 1500 };
  const cursor = new Cursor(new Machine(toySystem(countTo(2000, clock)), [early]));
  const seen = Array.from({ length: 2000 }, () => {
    const truth = cursor.holds(0);
    cursor.take(cursor.enabled()[0]);
    return { truth, bytes: cursor.machine.conditionCache.bytes };
  });
  expect(seen.map(({ truth }) => truth)).toEqual(seen.map((_, count) => count < 1500));
  expect(seen[1999].bytes).toBe(seen[300].bytes);
});
