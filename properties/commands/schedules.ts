import fc from "fast-check";
import type { Command, Schedule, SystemUnderTest } from "../../checker/random/command.ts";
import type { Simulation } from "../../checker/random/simulation.ts";
import type { World } from "../../model/world.ts";
import { Move, type MoveName } from "./moves.ts";
import { Advance, DrawPriorities, RandomWalk, Settle, Starve, Wake } from "./scheduling.ts";

export type SparkModel = Simulation<World>;
export type AsyncSystem = SystemUnderTest<World, Promise<void> | void>;
export type AsyncSchedule = Iterable<fc.AsyncCommand<SparkModel, AsyncSystem>>;

/** More steps than a run has, unless it never ends. */
const TO_THE_END = 500;
const CHOICES = 12;

/** Many moves fall soon after the one before, where races are; some wait until all is quiet. */
const STRIDES = [
  1,
  1,
  1,
  2,
  2,
  2,
  3,
  3,
  4,
  4,
  5,
  6,
  7,
  8,
  10,
  12,
  15,
  20,
  TO_THE_END,
  TO_THE_END,
  TO_THE_END,
  TO_THE_END,
];

/** It shrinks towards the first, which `fc.constantFrom` does only in one leap. */
function among(choices: readonly Command[]): fc.Arbitrary<Command> {
  return fc.nat(choices.length - 1).map((index) => choices[index] ?? new Wake());
}

function upTo(count: number, make: (index: number) => Command): fc.Arbitrary<Command> {
  return among(Array.from({ length: count }, (_, index) => make(index)));
}

function move(name: MoveName): fc.Arbitrary<Command> {
  return upTo(CHOICES, (choice) => new Move(name, choice));
}

/** An arbitrary for each command, to make a mix of your own with `fc.commands`. */
export const commands = {
  submit: move("submit"),
  cancel: move("cancel"),
  signal: move("signal"),
  fault: move("fault"),
  deliver: move("deliver"),
  runThread: move("runThread"),
  finishWork: move("finishWork"),
  fireTimer: move("fireTimer"),
  advance: among(STRIDES.map((steps) => new Advance(steps))),
  starve: among([new Starve()]),
  wake: among([new Wake()]),
  randomWalk: upTo(64, (steps) => new RandomWalk(steps + 1)),
} as const;

/** How often each command is drawn, in a run that goes by priority. */
const MIX: readonly (readonly [keyof typeof commands, number])[] = [
  ["advance", 14],
  ["submit", 4],
  ["cancel", 1],
  ["signal", 1],
  ["fault", 2],
  ["deliver", 1],
  ["runThread", 1],
  ["finishWork", 4],
  ["fireTimer", 1],
  ["starve", 3],
  ["wake", 1],
];

/** Frames generated commands. Of those from `fc.commands`, it prints only the ones that ran. */
function framed<Each extends object>(first: Each, middle: Iterable<Each>, last: readonly Each[]): Iterable<Each> {
  const schedule = {
    [Symbol.iterator]: () => [first, ...middle, ...last].values(),
    toString: () => [first, middle, ...last].map(String).filter(Boolean).join(","),
  };
  if (!fc.hasCloneMethod(middle)) return schedule;
  // The way that fast-check would add keeps every schedule in memory until a full collection.
  return Object.assign(schedule, { [fc.cloneMethod]: () => framed(first, fc.cloneIfNeeded(middle), last) });
}

type Lister<Each> = (
  arbitraries: readonly fc.Arbitrary<Command>[],
  constraints: fc.CommandsContraints,
) => fc.Arbitrary<Iterable<Each>>;

function schedulesOf<Each extends object>(
  adapt: (command: Command) => Each,
  list: Lister<Each>,
  maxCommands: number,
): fc.Arbitrary<Iterable<Each>> {
  const seed = fc.noShrink(fc.nat());
  const runs = (middle: fc.Arbitrary<Iterable<Each>>, ending: readonly Command[]): fc.Arbitrary<Iterable<Each>> =>
    fc.tuple(seed, middle).map(([drawn, each]) => framed(adapt(new DrawPriorities(drawn)), each, ending.map(adapt)));
  const mix = MIX.flatMap(([name, weight]) => Array.from({ length: weight }, () => commands[name]));
  // Without `size`, fast-check stops at ten commands.
  const byPriority = list(mix, { maxCommands, size: "max", disableReplayLog: true });
  // A plain array, since `fc.commands` costs far more, and three walks are quick to shrink.
  const walks = fc.array(commands.randomWalk.map(adapt), { maxLength: 3 });
  return fc.oneof(
    { arbitrary: runs(byPriority, [new Settle()]), weight: 1 },
    { arbitrary: runs(walks, [new RandomWalk(TO_THE_END), new Settle()]), weight: 3 },
  );
}

export interface ScheduleOptions {
  /** The most commands in a run that goes by priority. Default: 80. */
  readonly maxCommands?: number;
}

/** The commands of one run, for `fc.modelRun`. One run in four goes by priority and the rest by weight. Each ends with `settle`. */
export function schedules({ maxCommands = 80 }: ScheduleOptions = {}): fc.Arbitrary<Schedule<World>> {
  return schedulesOf<fc.Command<SparkModel, SystemUnderTest<World>>>(
    (command) => command,
    (arbitraries, constraints) => fc.commands([...arbitraries], constraints),
    maxCommands,
  );
}

/** The same command, for a system under test that takes time. */
export function asAsync(command: Command): fc.AsyncCommand<SparkModel, AsyncSystem> {
  return {
    check: (model) => command.check(model),
    run: (model, real) => command.runAsync(model, real),
    toString: () => command.toString(),
  };
}

/** The same schedules, for `fc.asyncModelRun`. */
export function asyncSchedules({ maxCommands = 80 }: ScheduleOptions = {}): fc.Arbitrary<AsyncSchedule> {
  return schedulesOf(
    asAsync,
    (arbitraries, constraints) =>
      fc.commands(
        arbitraries.map((each) => each.map(asAsync)),
        constraints,
      ),
    maxCommands,
  );
}
