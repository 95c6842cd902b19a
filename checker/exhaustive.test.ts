import { describe, expect, test } from "vitest";
import { searchExhaustive } from "./exhaustive.ts";
import { counter, countTo, endsAt, flip, neverReaches, toyRule, toySystem } from "./testing/toys.ts";

const [a, b] = [counter("a"), counter("b")];
const verdictOf = (system, invariant, options?) =>
  searchExhaustive(system, { invariants: [invariant] }, options).invariants[0];

describe("fairness", () => {
  test.each([
    ["prompt", false, "holds"],
    ["timer", false, "holds"],
    ["late", false, "holds"],
    ["work", false, "violated"],
    ["work", true, "holds"],
    ["outside", true, "violated"],
  ])("a goal that needs a %s move, assuming work ends: %s, %s", (pace, assumesWorkEnds, verdict) => {
    expect(verdictOf(toySystem(countTo(1, a, pace)), endsAt(1, a, assumesWorkEnds)).verdict).toBe(verdict);
  });

  test("a loop that starves an enabled move is no counterexample", () => {
    expect(verdictOf(toySystem(flip(b), countTo(1, a)), endsAt(1, a)).verdict).toBe("holds");
  });

  test("a loop keeps a late timeout from ever firing", () => {
    expect(verdictOf(toySystem(flip(b), countTo(1, a, "late")), endsAt(1, a)).violation).toMatchObject({
      actions: ["toy / b: steps", "toy / b: steps"],
      loopStart: 0,
    });
  });

  test("a move that is enabled only now and then may be starved", () => {
    const whenOdd = toyRule("a", "prompt", { reads: [b], writes: [a] }, ({ read, edit }) => {
      if (read(b).count === 1) edit(a).count = 1;
    });
    expect(verdictOf(toySystem(flip(b), whenOdd), endsAt(1, a)).violation.loopStart).toBe(0);
  });
});

describe("a goal with a trigger", () => {
  const onceAt = (count, goal) => ({
    ...goal,
    eventually: { ...goal.eventually, after: { holds: ({ read }) => read(a).count === count } },
  });

  test("is still owed when the trigger has passed", () => {
    const { violation } = verdictOf(toySystem(countTo(3, a), countTo(0, b)), onceAt(1, endsAt(1, b)));
    expect(violation.actions).toHaveLength(3);
  });

  test("is not owed without its trigger, or once it was met", () => {
    const system = toySystem(countTo(3, a));
    expect([onceAt(9, endsAt(2, a)), onceAt(1, endsAt(2, a))].map((goal) => verdictOf(system, goal).verdict)).toEqual([
      "holds",
      "holds",
    ]);
  });

  test("ends the search of an endless system once it is violated", () => {
    const system = toySystem(countTo(3, a), countTo(Number.POSITIVE_INFINITY, b, "outside"));
    const result = searchExhaustive(system, { invariants: [onceAt(1, endsAt(9, a))] });
    expect(result.invariants[0].violation.actions).toHaveLength(3);
  });
});

describe("symmetry", () => {
  const [one, two] = [counter("n", "one"), counter("n", "two")];
  const twins = (limit) => ({
    ...toySystem({ ...countTo(3, one), process: "one" }, { ...countTo(limit, two), process: "two" }),
    symmetric: ["one", "two"],
  });

  test.each([one, two])("finds what concerns only $owner", (part) => {
    expect(verdictOf(twins(3), neverReaches(2, part)).violation.actions).toEqual(
      Array(2).fill(`${part.owner} / n: steps`),
    );
  });

  test("refuses processes that start out differently", () => {
    const system = {
      ...toySystem(countTo(1, one), countTo(1, { ...two, initial: { count: 1 } })),
      symmetric: ["one", "two"],
    };
    expect(() => verdictOf(system, neverReaches(2, one))).toThrow("not interchangeable");
  });
});

describe("a bound", () => {
  const endless = toySystem(countTo(Number.POSITIVE_INFINITY, a), countTo(Number.POSITIVE_INFINITY, b));
  const invariants = [neverReaches(2, a), neverReaches(-1, b)];
  const afterCalls = (calls) => () => calls-- <= 0;

  test.each([
    ["max-states", { maxStates: 500 }],
    ["memory", { maxMemoryBytes: 1_000_000 }],
    ["interrupt", { interrupted: afterCalls(3) }],
  ])("%s keeps the violations found, and leaves the rest incomplete", (stoppedBy, options) => {
    const result = searchExhaustive(endless, { invariants }, options);
    expect(result).toMatchObject({ stoppedBy, invariants: [{ verdict: "violated" }, { verdict: "incomplete" }] });
    expect(result.depth).toBeGreaterThan(2);
  });

  test("time runs out, with progress on the way", () => {
    const reports = [];
    const options = { timeLimitSeconds: 0.3, onProgress: (progress) => reports.push(progress) };
    expect(searchExhaustive(endless, { invariants }, options).stoppedBy).toBe("time-limit");
    expect(Object.keys(reports[0]).sort()).toEqual(["depth", "perSecond", "states"]);
  });

  test("a scope of exactly the most states allowed is proved", () => {
    const verdictWithin = (maxStates) =>
      verdictOf(toySystem(countTo(9, a)), neverReaches(10, a), { maxStates }).verdict;
    expect([verdictWithin(9), verdictWithin(10)]).toEqual(["incomplete", "holds"]);
  });

  test("is not needed once every invariant is violated", () => {
    expect(
      searchExhaustive(endless, { invariants: [neverReaches(2, a), neverReaches(3, b)] }).stoppedBy,
    ).toBeUndefined();
  });
});

describe("memos of packed states", () => {
  const raiseFlags = (name, length, owner?) => {
    const parts = Array.from({ length }, (_, at) => counter(`${name} ${at}`, owner));
    return toyRule(`${name} of ${owner}`, "prompt", { writes: parts }, ({ read, edit }) => {
      const next = parts.find((part) => read(part).count === 0);
      if (!next) return;
      edit(next).count = 1;
      // A key that lost the new flag's bit would then be a state too many.
      edit(parts[0]).count = 1 + (parts.indexOf(next) % 2);
    });
  };

  test.each([
    [false, 51 * 51],
    [true, (51 * 52) / 2],
  ])("keep every state while keys grow from one word to four, with symmetry %s", (symmetry, states) => {
    const system = { ...toySystem(raiseFlags("flag", 50, "p"), raiseFlags("flag", 50, "q")), symmetric: ["p", "q"] };
    expect(searchExhaustive(system, { invariants: [] }, { symmetry })).toMatchObject({ states, depth: 100 });
  });

  test("give way when one rule sees the whole state", () => {
    const reset = toyRule("reset", "prompt", { writes: [a, b] }, ({ read, edit }) => {
      if (read(a).count === read(b).count) edit(a).count = 0;
    });
    const result = searchExhaustive(toySystem(countTo(149, a), countTo(149, b), reset), { invariants: [] });
    expect(result).toMatchObject({ states: 150 * 150, untaken: [] });
  });

  test("pass over no state that differs from a sound one only in a channel", () => {
    const mail = { name: "mail" };
    const post = toyRule("post", "prompt", { sends: [mail] }, ({ send }) => send(mail, "letter"));
    const always = { holds: ({ read, queued }) => read(a).count < 2 || queued(mail).length !== 3 };
    const { violation } = verdictOf(toySystem(countTo(2, a), post), { name: "few", always }, { maxStates: 100 });
    expect(violation.actions).toHaveLength(5);
  });

  test("pass over no state that differs from a sound one only in a part that is read late", () => {
    const always = { holds: ({ read }) => read(a).count < 5 || read(b).count !== 4 };
    const { violation } = verdictOf(toySystem(countTo(5, a), countTo(9, b)), { name: "late", always });
    expect(violation.actions).toHaveLength(9);
  });
});
