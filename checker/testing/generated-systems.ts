import fc from "fast-check";
import type { Condition, Invariant, Witness } from "../invariant.ts";
import type { Channel, Move, Part, Reader, Rule, Step, System } from "../system.ts";

interface Cell {
  phase: number;
  /** A worker's name, so that symmetry has something to rename. */
  mark?: string;
  /** Messages that it may still start. It keeps the channels finite. */
  stamps: number;
}

interface Message {
  readonly phase: number;
  readonly sender: string;
}

const PHASES = 3;
const phase = fc.nat(PHASES - 1);
const sometimes = <Value>(value: fc.Arbitrary<Value>): fc.Arbitrary<Value | undefined> =>
  fc.oneof(value, fc.constant(undefined), fc.constant(undefined));
const place = fc.constantFrom("own", "own", "hub", "side");
const line = fc.constantFrom("inbox", "shared");

/** A rule, copied for each worker. `own` and `inbox` are that worker's; the other places are common to all. */
const ruleShape = fc.record({
  pace: fc.constantFrom("prompt", "prompt", "prompt", "timer", "deadline", "late", "work", "outside"),
  place,
  when: phase,
  becomes: fc.uniqueArray(phase, { minLength: 1, maxLength: 2 }),
  onlyIf: sometimes(fc.record({ place, isNot: phase })),
  adds: sometimes(sometimes(place)),
  marks: fc.constantFrom(false, false, false, true),
  from: sometimes(line),
  sends: sometimes(line),
});

const probeShape = fc.record({
  worker: fc.nat(2),
  subject: fc.constantFrom("own", "own", "hub", "side", "mark", "inbox", "shared"),
  equals: phase,
});
const conditionShape = fc.array(probeShape, { minLength: 1, maxLength: 2 });

export const systemShapes = fc.record({
  workers: fc.constantFrom(1, 2, 2, 2, 3),
  rules: fc.array(ruleShape, { minLength: 3, maxLength: 7 }),
  always: conditionShape,
  eventually: conditionShape,
  assumesWorkEnds: fc.boolean(),
  after: probeShape,
  response: probeShape,
});

type Shape<Arbitrary> = Arbitrary extends fc.Arbitrary<infer Value> ? Value : never;

export interface GeneratedSystem {
  readonly system: System<Reader>;
  readonly invariants: readonly Invariant<Reader>[];
  readonly witness: Witness<Reader>;
}

interface Station {
  readonly name: string;
  readonly own: Part<Cell>;
  readonly hub: Part<Cell>;
  readonly side: Part<Cell>;
  readonly inbox: Channel<Message>;
  readonly shared: Channel<Message>;
}

/** A small finite system of like workers, with conditions that single one of them out. */
export function generateSystem(shape: Shape<typeof systemShapes>): GeneratedSystem {
  const cell = (name: string, owner?: string): Part<Cell> => ({
    name,
    owner,
    initial: { phase: 0, stamps: 1 },
    byField: name !== "side",
  });
  const common = { hub: cell("hub"), side: cell("side"), shared: { name: "shared" } };
  const stations = ["w1", "w2", "w3"]
    .slice(0, shape.workers)
    .map((name): Station => ({ name, own: cell("own", name), inbox: { name: "inbox", owner: name }, ...common }));

  const never = (probes: Shape<typeof conditionShape>): Condition<Reader> => ({
    holds: (state) => !probes.every((probe) => matches(state, probe, stations[probe.worker % stations.length])),
    byField: probes.length > 1,
  });
  const always = never(shape.always);
  const eventually = { ...never(shape.eventually), assumesWorkEnds: shape.assumesWorkEnds };
  const when = (probe: Shape<typeof probeShape>): Condition<Reader> => ({
    holds: (state) => !never([probe]).holds(state),
  });
  const response = { ...when(shape.response), assumesWorkEnds: shape.assumesWorkEnds, after: when(shape.after) };
  return {
    system: {
      parts: [common.hub, common.side, ...stations.map(({ own }) => own)],
      channels: [common.shared, ...stations.map(({ inbox }) => inbox)],
      rules: stations.flatMap((station) => shape.rules.map((rule, index) => generateRule(rule, `r${index}`, station))),
      symmetric: stations.map(({ name }) => name),
      world: (state) => state,
    },
    invariants: [
      { name: "safe", description: "", always },
      { name: "live", description: "", eventually },
      { name: "responds", description: "", eventually: response },
    ],
    witness: { name: "unsafe", description: "", sometimes: { holds: (state) => !always.holds(state) } },
  };
}

function matches(state: Reader, { subject, equals }: Shape<typeof probeShape>, station: Station | undefined): boolean {
  if (!station) return false;
  if (subject === "mark") return state.read(station.hub).mark === station.name;
  if (subject === "inbox" || subject === "shared") return state.queued(station[subject]).length === equals;
  return state.read(station[subject]).phase === equals;
}

function generateRule(shape: Shape<typeof ruleShape>, kind: string, station: Station): Rule<Message | undefined> {
  const { pace, when, becomes, onlyIf, adds, marks, from, sends } = shape;
  const target = station[shape.place];
  const run = (step: Step, next: number, message: Message | undefined): void => {
    const cell = step.edit(target);
    cell.phase = (next + (message?.phase ?? 0) + (adds ? step.read(station[adds]).phase : 0)) % PHASES;
    if (marks) cell.mark = message?.sender ?? station.name;
    if (!sends || (!message && cell.stamps === 0)) return;
    if (!message) cell.stamps--;
    step.send(station[sends], message ?? { phase: next, sender: station.name });
  };
  return {
    process: station.name,
    pace,
    kinds: [kind],
    reads: [onlyIf?.place, adds].flatMap((name) => (name ? station[name] : [])),
    writes: [target],
    sends: sends ? [station[sends]] : [],
    from: from && station[from],
    moves: ({ read }, message): Move[] => {
      if (!message && read(target).phase !== when) return [];
      if (onlyIf && read(station[onlyIf.place]).phase === onlyIf.isNot) return [];
      return becomes.map((next) => ({
        actor: kind,
        args: { next },
        label: `to ${next}`,
        kind,
        run: (step) => run(step, next, message),
      }));
    },
  };
}
