import { ConditionCache } from "./cache/condition-cache.ts";
import { DecisionTrees, type Tree, UNKNOWN } from "./cache/decision-trees.ts";
import type { Dependencies } from "./cache/dependencies.ts";
import { type Footprint, footprintOf } from "./cache/footprint.ts";
import { ReadTracker } from "./cache/read-tracker.ts";
import { RecordedStep } from "./cache/recorded-step.ts";
import { Slots, type State } from "./cache/slots.ts";
import type { Condition } from "./invariant.ts";
import { PACE_BITS } from "./paces.ts";
import {
  type ActionData,
  actionKey,
  actionName,
  type Channel,
  type Move,
  type Pace,
  type Part,
  type System,
} from "./system.ts";

/** A full cache learns no more, and its answers stay right. */
const MOST_RESULTS = 1_000_000;
const BYTES_PER_RESULT = 400;
/** For each candidate, with its closures and sentence, and for each action, with its names. */
const BYTES_PER_MOVE = 800;

/** A named move of one rule: the same object in every state that offers it. */
export interface Action {
  readonly id: number;
  readonly data: ActionData;
  readonly key: string;
  readonly name: string;
  readonly process: string;
  readonly actor: string;
  readonly label: string;
  readonly kind: string;
  readonly pace: Pace;
  readonly paceBit: number;
  readonly footprint: Footprint;
  /** Set by a search that takes it. */
  taken: boolean;
}

/** What a rule offers, given the slots that it read to decide. */
export interface RuleResult {
  readonly candidates: readonly Candidate[];
  readonly reads: readonly number[];
}

/** A move that a rule offers. It may yet turn out to change nothing. */
export interface Candidate {
  readonly action: Action;
  readonly move: Move;
  readonly ruleReads: readonly number[];
  tree: Tree;
}

/** What a candidate does, given the further slots that it read. */
export interface Transition {
  readonly action: Action;
  readonly candidate: Candidate;
  readonly reads: readonly number[];
  /** Pairs of a slot and its change, as `Slots.after` takes them. Parts come before channels. */
  readonly changes: readonly number[];
}

/**
 * A system with its rules and conditions memoised, so that model code runs once for each combination of values that it
 * reads. Walk it with a `Cursor`.
 *
 * Its methods take an extended state, as `Slots` describes it. A delivery is cached by the channel's first message,
 * whatever waits behind it.
 */
export class Machine<World = unknown> {
  readonly slots: Slots;
  readonly footprints: readonly Footprint[];
  readonly conditions: readonly Condition<World>[];
  readonly conditionCache: ConditionCache<World>;
  readonly actions: Action[] = [];
  /** Sets of rules and conditions are bit masks: `ruleWords` words of rules, then conditions, `words` in all. */
  readonly ruleWords: number;
  readonly words: number;
  private readonly system: System<World>;
  private readonly tracker: ReadTracker;
  private readonly step: RecordedStep;
  private readonly trees: DecisionTrees;
  private readonly ruleResults: RuleResult[] = [];
  private readonly transitions: Transition[] = [];
  private readonly ruleTrees: Int32Array;
  private readonly actionsByKey = new Map<string, Action>();
  private candidateCount = 0;

  constructor(system: System<World>, conditions: readonly Condition<World>[] = []) {
    this.system = system;
    this.conditions = conditions;
    this.slots = new Slots(system);
    this.trees = new DecisionTrees(this.slots);
    this.footprints = system.rules.map((rule, index) => footprintOf(rule, index, this.slots));
    this.ruleWords = Math.ceil(system.rules.length / 32);
    this.words = this.ruleWords + Math.ceil(conditions.length / 32);
    this.tracker = new ReadTracker(this.slots);
    this.conditionCache = new ConditionCache(conditions, {
      slots: this.slots,
      tracker: this.tracker,
      world: system.world(this.tracker.whole),
      worldByField: system.world(this.tracker),
      firstWord: this.ruleWords,
    });
    this.step = new RecordedStep(this.slots, this.tracker);
    this.ruleTrees = new Int32Array(system.rules.length);
  }

  /** An estimate of the memory that the caches hold. */
  get bytes(): number {
    return (
      this.slots.bytes +
      this.conditionCache.bytes +
      this.trees.bytes +
      (this.ruleResults.length + this.transitions.length) * BYTES_PER_RESULT +
      (this.candidateCount + this.actions.length) * BYTES_PER_MOVE
    );
  }

  /** Takes a set of paces, as `paces.ts` has them. */
  rulesAt(paces: number): Int32Array {
    return this.rulesWhere(({ rule }) => (PACE_BITS[rule.pace] & paces) !== 0);
  }

  rulesWhere(test: (footprint: Footprint) => boolean): Int32Array {
    const mask = new Int32Array(this.ruleWords);
    for (const { index } of this.footprints.filter(test)) mask[index >> 5] = (mask[index >> 5] ?? 0) | (1 << index);
    return mask;
  }

  ruleResult(rule: number, state: Int32Array, dependencies: Dependencies): RuleResult {
    const known = this.trees.recallFor(rule >> 5, 1 << rule, dependencies, this.ruleTrees[rule] ?? 0, state);
    return (known !== UNKNOWN && this.ruleResults[known]) || this.askRule(rule, state, dependencies);
  }

  transition(candidate: Candidate, state: Int32Array): Transition {
    const known = this.trees.recall(candidate.tree, state);
    return (known !== UNKNOWN && this.transitions[known]) || this.runMove(candidate, state);
  }

  /** Runs a move's code again, for what it says and sends. */
  narrate(candidate: Candidate, state: Int32Array): Pick<RecordedStep, "clauses" | "sent"> {
    this.tracker.begin(state, candidate.action.footprint);
    const { clauses, sent } = this.record(candidate);
    return { clauses, sent };
  }

  /** A view of one state that stays valid. */
  worldAt(state: State): World {
    const { slots } = this;
    const numbers = state.slice();
    const content = <Content>(holder: Part | Channel): Content => {
      const slot = slots.of(holder);
      return slots.content(slot, numbers[slot] ?? 0);
    };
    return this.system.world({ read: content, queued: content });
  }

  /** The declared kinds of move of which no action was taken. */
  untakenKinds(): string[] {
    const kinds = new Set(this.system.rules.flatMap((rule) => rule.kinds));
    for (const { kind, taken } of this.actions) if (taken) kinds.delete(kind);
    return [...kinds];
  }

  private askRule(index: number, state: Int32Array, dependencies: Dependencies): RuleResult {
    const footprint = this.footprints[index];
    if (!footprint) throw new RangeError(`No rule ${index}`);
    const { rule, from } = footprint;
    const reads = this.tracker.begin(state, footprint);
    let moves: readonly Move[];
    if (from === undefined) {
      moves = rule.moves(this.tracker, undefined);
    } else {
      const slot = this.slots.headSlot(from);
      const head = state[slot] ?? 0;
      reads.push(slot);
      // The first head that a channel has, and so number 0, is that of the empty queue.
      moves = head === 0 ? [] : rule.moves(this.tracker, this.slots.content(slot, head));
    }
    // Not `map`: the kind of array that it makes changes once it is optimised, which undoes its readers' optimisation.
    const candidates = new Array<Candidate>(moves.length);
    for (let at = 0; at < moves.length; at++) {
      const move = moves[at];
      if (move) candidates[at] = { action: this.actionOf(footprint, move), move, ruleReads: reads, tree: 0 };
    }
    const ruleResult = { candidates, reads };
    dependencies.note(reads, index >> 5, 1 << index);
    if (this.ruleResults.length >= MOST_RESULTS) return ruleResult;
    this.candidateCount += candidates.length;
    const tree = this.trees.learn(this.ruleTrees[index] ?? 0, state, reads, this.ruleResults.push(ruleResult) - 1);
    this.ruleTrees[index] = tree ?? impure(footprint.title);
    return ruleResult;
  }

  private runMove(candidate: Candidate, state: Int32Array): Transition {
    const { action } = candidate;
    const reads = this.tracker.begin(state, action.footprint, candidate.ruleReads);
    const transition = { action, candidate, reads, changes: this.record(candidate).changes() };
    if (this.transitions.length >= MOST_RESULTS) return transition;
    const tree = this.trees.learn(candidate.tree, state, reads, this.transitions.push(transition) - 1);
    candidate.tree = tree ?? impure(action.footprint.title);
    return transition;
  }

  private record({ action, move }: Candidate): RecordedStep {
    this.step.begin(action.footprint);
    move.run(this.step);
    return this.step;
  }

  private actionOf(footprint: Footprint, { actor, label, kind, args = {} }: Move): Action {
    // Cheaper than `actionKey`. A rule that ordered its arguments in two ways would only get two equal actions.
    const lookup = `${footprint.index}\n${actor}\n${kind}\n${JSON.stringify(args)}`;
    const known = this.actionsByKey.get(lookup);
    if (known) return known;
    const { process, pace, kinds } = footprint.rule;
    if (!kinds.includes(kind)) throw new Error(`${footprint.title} offers the kind "${kind}" without declaring it`);
    const name = actionName(process, { actor, label });
    const data = { kind, process, thread: actor, args };
    const action = {
      id: this.actions.length,
      data,
      key: actionKey(data),
      name,
      process,
      actor,
      label,
      kind,
      pace,
      paceBit: PACE_BITS[pace],
      footprint,
      taken: false,
    };
    this.actions.push(action);
    this.actionsByKey.set(lookup, action);
    return action;
  }
}

function impure(title: string): never {
  throw new Error(`${title} is not a pure function of the state: it read different parts of equal states`);
}
