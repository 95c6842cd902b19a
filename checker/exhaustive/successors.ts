import type { Footprint } from "../cache/footprint.ts";
import { type Key, type Packing, widened } from "../cache/packing.ts";
import type { StateSet } from "../cache/state-set.ts";
import { IntList } from "../collections/int-list.ts";
import type { Machine, Transition } from "../machine.ts";
import type { Pace } from "../system.ts";
import { KeyMemo } from "./key-memo.ts";
import type { Orbit } from "./orbit.ts";

const URGENT = 1;
const LATE = 2;
const DEADLINE = 4;
const OPTIONAL = 8;
/** Successors come in the order of these classes. */
const CLASSES: Readonly<Record<Pace, number>> = {
  prompt: URGENT,
  timer: URGENT,
  late: LATE,
  deadline: DEADLINE,
  work: OPTIONAL,
  outside: OPTIONAL,
};

/** Neighbouring rules that `belongTogether`. */
interface RuleGroup {
  readonly paceClass: number;
  readonly heldBackBy: number;
  readonly rules: Int32Array;
  /** Each result is a length, and then a patch for each move. */
  readonly memo: KeyMemo;
}

/**
 * Makes the keys of a state's successors without unpacking it. A process touches few slots, so its moves are memoised
 * by those, as patches: the bits that a move flips in the state's key, and then in that of each renaming.
 */
export class Successors {
  /** The successors' keys, side by side, each the least in its orbit. */
  rows: Int32Array = new Int32Array(1024);
  count = 0;
  /** The key of the state that was gathered last, followed by those of its renamings. */
  keys: Key;
  /** Whether one of its successors is by a move that must happen even if work never ends. */
  hasOwedMove = false;
  private readonly states: StateSet;
  private readonly packing: Packing;
  private readonly orbit: Orbit;
  private readonly groups: readonly RuleGroup[];
  /** The length of a key in `rows` and `keys`. */
  private words = 1;
  private readonly flips: Key;
  private readonly patches = new IntList();

  constructor(states: StateSet, orbit: Orbit) {
    this.states = states;
    this.packing = states.packing;
    this.orbit = orbit;
    this.keys = new Int32Array(orbit.keys.length);
    this.flips = states.packing.newKey();
    this.groups = groupsOf(orbit.cursor.machine, states.packing);
  }

  get bytes(): number {
    return this.groups.reduce((sum, { memo }) => sum + memo.bytes, 0);
  }

  /** Adds a stored state's successors to `rows`. */
  gather(index: number): void {
    this.readKeys(index);
    while (!this.patchKeys(index)) this.readKeys(index);
  }

  private readKeys(index: number): void {
    const { orbit } = this;
    const isSymmetric = orbit.keys.length > 1;
    if (isSymmetric) orbit.visit(index);
    if (this.words !== this.packing.words) this.widen();
    if (isSymmetric) orbit.copyKeys(this.keys, this.words);
    else this.states.copyKey(index, this.keys);
  }

  /** Returns false, and adds nothing, if the keys have become too short. */
  private patchKeys(index: number): boolean {
    const { groups, keys, words } = this;
    const span = keys.length;
    let count = this.count;
    let offered = 0;
    for (let next = 0; next < groups.length; next++) {
      const group = groups[next];
      if (group === undefined || (offered & group.heldBackBy) !== 0) continue;
      const start = group.memo.find(keys) || this.learn(group, index);
      if (start === 0) return false;
      const patches = group.memo.entries.items;
      const length = patches[start] ?? 0;
      const needed = count * words + length;
      if (needed > this.rows.length) this.grow(needed);
      const { rows } = this;
      for (let at = start + 1; at <= start + length; at += span) {
        const row = count++ * words;
        for (let word = 0; word < span; word++) rows[row + word] = (keys[word] ?? 0) ^ (patches[at + word] ?? 0);
        if (span > words) this.lowerToLeastImage(row);
        offered |= group.paceClass;
      }
    }
    this.hasOwedMove = (offered & ~OPTIONAL) !== 0;
    this.count = count;
    return true;
  }

  private lowerToLeastImage(row: number): void {
    const { rows, words } = this;
    for (let image = row + words; image < row + this.keys.length; image += words) {
      let word = 0;
      while (word < words && rows[row + word] === rows[image + word]) word++;
      if (word === words || (rows[row + word] ?? 0) < (rows[image + word] ?? 0)) continue;
      for (; word < words; word++) rows[row + word] = rows[image + word] ?? 0;
    }
  }

  /** Returns where the group's patches start, or 0 if they need longer keys. */
  private learn({ rules, memo }: RuleGroup, index: number): number {
    const { patches } = this;
    const { cursor } = this.orbit;
    this.orbit.visit(index);
    patches.length = 0;
    const offered = cursor.gatherCandidates(rules);
    for (let at = 0; at < offered; at++) {
      const candidate = cursor.candidates[at];
      const transition = candidate && cursor.resolve(candidate);
      if (transition) this.addPatch(transition);
    }
    if (this.words !== this.packing.words) return 0;
    const start = memo.add(this.keys);
    memo.entries.push(patches.length);
    for (let at = 0; at < patches.length; at++) memo.entries.push(patches.at(at));
    return start;
  }

  private addPatch({ action, changes }: Transition): void {
    const { flips, packing } = this;
    const { cursor, renamings } = this.orbit;
    action.taken = true;
    for (let image = 0; image <= renamings.length; image++) {
      const renaming = image === 0 ? undefined : renamings[image - 1];
      for (let at = 0; at < changes.length; at += 2) {
        const slot = changes[at] ?? 0;
        const before = cursor.state[slot] ?? 0;
        const after = cursor.machine.slots.after(slot, before, changes[at + 1] ?? 0);
        if (!renaming) packing.flip(flips, slot, before ^ after);
        else
          packing.flip(
            flips,
            renaming.slotImages[slot] ?? 0,
            renaming.value(slot, before) ^ renaming.value(slot, after),
          );
      }
      for (let word = 0; word < packing.words; word++) {
        this.patches.push(flips[word] ?? 0);
        flips[word] = 0;
      }
    }
  }

  private grow(needed: number): void {
    const larger = new Int32Array(2 * needed);
    larger.set(this.rows);
    this.rows = larger;
  }

  private widen(): void {
    const { words } = this.packing;
    this.rows = widened(this.rows, this.words, words);
    this.keys = new Int32Array(this.orbit.keys.length * words);
    this.words = words;
  }
}

function groupsOf(machine: Machine, packing: Packing): RuleGroup[] {
  const runs: Footprint[][] = [];
  for (const footprint of machine.footprints.toSorted((one, other) => classOf(one) - classOf(other))) {
    const run = runs.at(-1);
    if (run?.some((other) => belongTogether(other, footprint))) run.push(footprint);
    else runs.push([footprint]);
  }
  return runs.map((members) => {
    const memo = new KeyMemo(packing);
    memo.dependOn(members.flatMap(({ readable, sendable, from }) => [...readable, ...sendable, from ?? []].flat()));
    const paceClass = Math.max(...members.map(classOf));
    const rules = machine.rulesWhere((footprint) => members.includes(footprint));
    return { paceClass, heldBackBy: paceClass === LATE ? URGENT : 0, rules, memo };
  });
}

function classOf({ rule }: Footprint): number {
  return CLASSES[rule.pace];
}

/** Whether one lookup should serve both rules. It saves little, and misses more, if they touch different parts. */
function belongTogether(one: Footprint, other: Footprint): boolean {
  const sharesPart = [...one.writable].some((slot) => other.writable.has(slot));
  return sharesPart && classOf(one) === classOf(other) && one.rule.process === other.rule.process;
}
