import { Dependencies } from "./cache/dependencies.ts";
import type { Slots, State } from "./cache/slots.ts";
import type { Action, Candidate, Machine, RuleResult, Transition } from "./machine.ts";
import { HOLDS_BACK_LATE, LATE, OUTSIDE, PACE_BITS, URGENT, WORK } from "./paces.ts";
import { type ActionData, actionKey } from "./system.ts";

const NO_RESULT: RuleResult = { candidates: [], reads: [] };

/**
 * A position in a machine's state graph, at first the initial state. After a change it asks again only those rules and
 * conditions that read a changed slot, and only when their answer is wanted.
 *
 * A search needs no more than `enabled`, `take`, `snapshot`, `restore` and `world`, and a `StateSet`.
 */
export class Cursor<World = unknown> {
  readonly machine: Machine<World>;
  /** The current state. It changes in place. */
  readonly state: State;
  /** The state, followed by the slots that are derived from it: what the machine's caches are keyed by. */
  readonly extendedState: Int32Array;
  /** Its answers are those that `Machine` numbers, and then one more for each rule, for the use of a search. */
  readonly dependencies: Dependencies;
  /** Filled by `gatherCandidates`, which returns how many entries count. */
  readonly candidates: Candidate[] = [];
  /** Masks of rules. Urgent ones are `prompt` or `timer`: while one has a move, no `late` rule does. */
  private readonly urgent: Int32Array;
  private readonly late: Int32Array;
  private readonly owed: Int32Array;
  private readonly work: Int32Array;
  private readonly anytime: Int32Array;
  private readonly slots: Slots;
  private readonly ruleResults: RuleResult[];
  private readonly stale: Int32Array;
  /** Rules that offer something, and conditions that are false. */
  private readonly raised: Int32Array;

  constructor(machine: Machine<World>) {
    this.machine = machine;
    this.slots = machine.slots;
    this.extendedState = new Int32Array(machine.slots.width);
    this.state = this.extendedState.subarray(0, machine.slots.count);
    this.urgent = machine.rulesAt(HOLDS_BACK_LATE);
    this.late = machine.rulesAt(LATE);
    this.owed = machine.rulesAt(URGENT | LATE);
    this.work = machine.rulesAt(WORK);
    this.anytime = machine.rulesAt(PACE_BITS.deadline | WORK | OUTSIDE);
    this.ruleResults = machine.footprints.map(() => NO_RESULT);
    this.dependencies = new Dependencies(machine.slots, machine.words + machine.ruleWords);
    this.stale = this.dependencies.stale;
    this.raised = new Int32Array(machine.words);
  }

  /** Urgent transitions come first. */
  enabled(): Transition[] {
    const urgent = this.transitionsOf(this.urgent);
    return [...(urgent.length > 0 ? urgent : this.transitionsOf(this.late)), ...this.transitionsOf(this.anytime)];
  }

  /** The transition must be enabled here. */
  take({ changes }: Transition): void {
    for (let at = 0; at < changes.length; at += 2) {
      const slot = changes[at] ?? 0;
      this.set(slot, this.slots.after(slot, this.state[slot] ?? 0, changes[at + 1] ?? 0));
    }
  }

  snapshot(): State {
    return this.state.slice();
  }

  /** Goes to the given state, or to the initial one. */
  restore(state?: State): void {
    for (let slot = 0; slot < this.state.length; slot++) {
      const value = state?.[slot] ?? 0;
      if (this.state[slot] !== value) this.set(slot, value);
    }
  }

  world(): World {
    return this.machine.worldAt(this.state);
  }

  set(slot: number, value: number): void {
    this.change(slot, value);
    const { slots } = this;
    if (slot >= slots.partCount) {
      this.change(slots.headSlot(slot), slots.head(slot, value));
      return;
    }
    const table = slots.fieldTables[slot];
    if (!table) return;
    const { firstSlot, width } = table;
    const rows = table.rows.items;
    for (let field = 0; field < width; field++) this.change(firstSlot + field, rows[value * width + field] ?? 0);
  }

  /** The enabled transition of this action, if any. */
  matching(data: ActionData): Transition | undefined {
    const key = actionKey(data);
    const matches = this.enabled().filter(({ action }) => action.key === key);
    if (matches.length > 1) throw new Error(`Two enabled moves are both ${key}; give them different arguments`);
    return matches[0];
  }

  /** The action's transition, if it is enabled. */
  find(action: Action): Transition | undefined {
    if (action.pace === "late" && this.canMove(this.urgent)) return undefined;
    const { candidates } = this.ruleResult(action.footprint.index);
    for (let at = 0; at < candidates.length; at++) {
      const candidate = candidates[at];
      if (candidate?.action === action) return this.resolve(candidate);
    }
    return undefined;
  }

  /** Whether fairness demands no further move. */
  isStuck(assumesWorkEnds: boolean): boolean {
    return !this.canMove(this.owed) && !(assumesWorkEnds && this.canMove(this.work));
  }

  private canMove(rules: Int32Array): boolean {
    const count = this.gatherCandidates(rules);
    for (let at = 0; at < count; at++) {
      const candidate = this.candidates[at];
      if (candidate && this.resolve(candidate)) return true;
    }
    return false;
  }

  gatherCandidates(rules: Int32Array): number {
    let count = 0;
    for (let word = 0; word < rules.length; word++) {
      const wanted = rules[word] ?? 0;
      for (let bits = wanted & (this.stale[word] ?? 0); bits !== 0; bits &= bits - 1) {
        this.refreshRule(word * 32 + 31 - Math.clz32(bits & -bits));
      }
      for (let bits = wanted & (this.raised[word] ?? 0); bits !== 0; bits &= bits - 1) {
        const { candidates } = this.ruleResults[word * 32 + 31 - Math.clz32(bits & -bits)] ?? NO_RESULT;
        for (let at = 0; at < candidates.length; at++) {
          const candidate = candidates[at];
          if (candidate) this.candidates[count++] = candidate;
        }
      }
    }
    return count;
  }

  ruleResult(rule: number): RuleResult {
    if (((this.stale[rule >> 5] ?? 0) & (1 << rule)) !== 0) this.refreshRule(rule);
    return this.ruleResults[rule] ?? NO_RESULT;
  }

  /** What a candidate of the current state does. */
  outcome(candidate: Candidate): Transition {
    return this.machine.transition(candidate, this.extendedState);
  }

  /** The outcome, unless it changes nothing. */
  resolve(candidate: Candidate): Transition | undefined {
    const transition = this.outcome(candidate);
    const { changes } = transition;
    if (changes.length > 2) return transition;
    if (changes.length === 0) return undefined;
    // Taking a message and sending it again can leave its channel as it was.
    const slot = changes[0] ?? 0;
    if (slot < this.slots.partCount) return transition;
    const before = this.state[slot] ?? 0;
    return this.slots.after(slot, before, changes[1] ?? 0) === before ? undefined : transition;
  }

  holds(condition: number): boolean {
    return this.failing(condition >> 5, 1 << condition) === 0;
  }

  /** Whether all the conditions in a mask hold. */
  holdsAll(conditions: Int32Array): boolean {
    let failed = 0;
    for (let word = 0; word < conditions.length; word++) failed |= this.failing(word, conditions[word] ?? 0);
    return failed === 0;
  }

  private failing(word: number, wanted: number): number {
    const { machine } = this;
    const answers = machine.ruleWords + word;
    const asked = wanted & (this.stale[answers] ?? 0);
    if (asked !== 0) {
      this.settle(answers, asked, machine.conditionCache.failing(word, asked, this.extendedState, this.dependencies));
    }
    return wanted & (this.raised[answers] ?? 0);
  }

  private transitionsOf(rules: Int32Array): Transition[] {
    const transitions: Transition[] = [];
    const offered = this.gatherCandidates(rules);
    for (let at = 0; at < offered; at++) {
      const candidate = this.candidates[at];
      const transition = candidate && this.resolve(candidate);
      if (transition) transitions.push(transition);
    }
    return transitions;
  }

  private change(slot: number, value: number): void {
    if (this.extendedState[slot] === value) return;
    this.extendedState[slot] = value;
    this.dependencies.invalidate(slot);
  }

  private refreshRule(rule: number): void {
    const ruleResult = this.machine.ruleResult(rule, this.extendedState, this.dependencies);
    this.ruleResults[rule] = ruleResult;
    this.settle(rule >> 5, 1 << rule, ruleResult.candidates.length > 0 ? 1 << rule : 0);
  }

  private settle(word: number, bits: number, raised: number): void {
    this.stale[word] = (this.stale[word] ?? 0) & ~bits;
    this.raised[word] = ((this.raised[word] ?? 0) & ~bits) | raised;
  }
}
