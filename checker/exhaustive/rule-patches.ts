import { DecisionTrees, UNKNOWN } from "../cache/decision-trees.ts";
import type { Key, Packing } from "../cache/packing.ts";
import type { Slots } from "../cache/slots.ts";
import { IntList } from "../collections/int-list.ts";
import type { Cursor } from "../cursor.ts";
import type { Machine, Transition } from "../machine.ts";
import type { KeyRows } from "./key-rows.ts";
import type { Orbit } from "./orbit.ts";
import type { Renaming } from "./symmetry.ts";

/** Replaces an action's id in a patch, once the action is marked as taken. */
const TAKEN = -1;

/**
 * Makes the successors of the state on which an orbit stands. All the moves of a rule are memoised together, as
 * patches to the key. A rule's patches are a count, and then for each move:
 * - its action's id;
 * - a count of the channels that it changes, and the slot and edit of each;
 * - for the state and each renaming of it, a count of the words that its parts change, and the index and flips of each.
 */
export class RulePatches {
  private readonly orbit: Orbit;
  private readonly cursor: Cursor;
  private readonly machine: Machine;
  private readonly slots: Slots;
  private readonly packing: Packing;
  private readonly rows: KeyRows;
  private readonly trees: DecisionTrees;
  private readonly roots: Int32Array;
  private readonly patches = new IntList();
  /** By rule, where its patches for the current state start; and a mask of the rules that have any. */
  private readonly current: Int32Array;
  private readonly active: Int32Array;
  private readonly scratch: Key;

  constructor(orbit: Orbit, packing: Packing, rows: KeyRows) {
    const { machine } = orbit.cursor;
    this.orbit = orbit;
    this.cursor = orbit.cursor;
    this.machine = machine;
    this.slots = machine.slots;
    this.trees = new DecisionTrees(this.slots);
    this.packing = packing;
    this.rows = rows;
    this.roots = new Int32Array(machine.footprints.length);
    this.current = new Int32Array(machine.footprints.length);
    this.active = new Int32Array(machine.ruleWords);
    this.scratch = packing.newKey();
    this.patches.push(0);
  }

  get bytes(): number {
    return this.trees.bytes + this.patches.items.byteLength;
  }

  /** Adds to `rows`. What it adds is wrong if the packing needs more words than they have. */
  gatherFrom(rules: Int32Array): void {
    const { stale } = this.cursor.dependencies;
    const firstWord = this.machine.words;
    for (let word = 0; word < rules.length; word++) {
      const wanted = rules[word] ?? 0;
      const outdated = wanted & (stale[firstWord + word] ?? 0);
      stale[firstWord + word] = (stale[firstWord + word] ?? 0) & ~wanted;
      for (let bits = outdated; bits !== 0; bits &= bits - 1) this.refresh(word * 32 + 31 - Math.clz32(bits & -bits));
      for (let bits = wanted & (this.active[word] ?? 0); bits !== 0; bits &= bits - 1) {
        this.applyAll(this.current[word * 32 + 31 - Math.clz32(bits & -bits)] ?? 0);
      }
    }
  }

  private refresh(rule: number): void {
    const { dependencies, extendedState } = this.cursor;
    const word = this.machine.words + (rule >> 5);
    let start = this.trees.recallFor(word, 1 << rule, dependencies, this.roots[rule] ?? 0, extendedState);
    if (start === UNKNOWN) start = this.compile(rule);
    this.current[rule] = start;
    const others = (this.active[rule >> 5] ?? 0) & ~(1 << rule);
    this.active[rule >> 5] = start === 0 ? others : others | (1 << rule);
  }

  private applyAll(start: number): void {
    const code = this.patches.items;
    const { rows } = this;
    const moves = code[start] ?? 0;
    rows.reserve(moves + 1);
    for (let left = moves, at = start + 1; left > 0; left--) {
      const head = at;
      const row = rows.count * rows.words;
      const channels = code[head + 1] ?? 0;
      const parts = head + 2 + 2 * channels;
      at = this.patch(parts, 0, row);
      const changesChannels = channels > 0 && this.editChannels(head + 1, undefined, row);
      if (this.orbit.renamings.length > 0) at = this.lowerToLeastImage(head, at, row);
      // Taking a message and sending it again can leave its channel as it was.
      if (!changesChannels && code[parts] === 0) continue;
      if (code[head] !== TAKEN) this.markTaken(head);
      rows.count++;
    }
  }

  /** Writes one of the orbit's keys, with the changes to its parts, to a row. Returns where the next patch starts. */
  private patch(start: number, image: number, row: number): number {
    const code = this.patches.items;
    const { items, words } = this.rows;
    const key = this.orbit.keys[image] ?? this.scratch;
    for (let word = 0; word < words; word++) items[row + word] = key[word] ?? 0;
    let at = start + 1;
    for (let left = code[start] ?? 0; left > 0; left--, at += 2) {
      const target = row + (code[at] ?? 0);
      items[target] = (items[target] ?? 0) ^ (code[at + 1] ?? 0);
    }
    return at;
  }

  private editChannels(start: number, renaming: Renaming | undefined, row: number): boolean {
    const code = this.patches.items;
    let hasChanged = false;
    for (let left = code[start] ?? 0, at = start + 1; left > 0; left--, at += 2) {
      const slot = code[at] ?? 0;
      const before = this.cursor.state[slot] ?? 0;
      const after = this.slots.after(slot, before, code[at + 1] ?? 0);
      hasChanged ||= after !== before;
      this.flip(this.rows.items, row, renaming, slot, before, after);
    }
    return hasChanged;
  }

  private flip(
    key: Int32Array,
    offset: number,
    renaming: Renaming | undefined,
    slot: number,
    before: number,
    after: number,
  ): void {
    const difference = renaming ? renaming.value(slot, before) ^ renaming.value(slot, after) : before ^ after;
    this.packing.flip(key, offset, renaming?.slotImages[slot] ?? slot, difference);
  }

  /** Builds each renaming of a successor in the next row, and keeps the least. Returns where the next move starts. */
  private lowerToLeastImage(head: number, start: number, row: number): number {
    const { items, words } = this.rows;
    const { renamings } = this.orbit;
    const end = row + words;
    let next = start;
    for (let image = 0; image < renamings.length; image++) {
      next = this.patch(next, image + 1, end);
      this.editChannels(head + 1, renamings[image], end);
      let at = row;
      while (at < end && items[at] === items[at + words]) at++;
      if (at === end || (items[at] ?? 0) < (items[at + words] ?? 0)) continue;
      for (; at < end; at++) items[at] = items[at + words] ?? 0;
    }
    return next;
  }

  private markTaken(head: number): void {
    const action = this.machine.actions[this.patches.at(head)];
    if (action) action.taken = true;
    this.patches.items[head] = TAKEN;
  }

  /** Returns where the rule's patches start, or 0 if it has none. */
  private compile(rule: number): number {
    const { cursor, patches } = this;
    const { candidates, reads: ruleReads } = cursor.ruleResult(rule);
    const reads: number[] = [];
    this.addReads(reads, ruleReads);
    const start = patches.push(0);
    for (let at = 0; at < candidates.length; at++) {
      const candidate = candidates[at];
      if (!candidate) continue;
      const move = cursor.outcome(candidate);
      this.addReads(reads, move.reads);
      if (move.changes.length === 0) continue;
      this.addPatch(move);
      patches.items[start] = patches.at(start) + 1;
    }
    const result = patches.at(start) > 0 ? start : 0;
    if (result === 0) patches.length = start;
    cursor.dependencies.note(reads, this.machine.words + (rule >> 5), 1 << rule);
    this.roots[rule] = this.trees.learn(this.roots[rule] ?? 0, cursor.extendedState, reads, result) ?? 0;
    return result;
  }

  /** A field counts as its part: a patch rests on all of a part that it changes, and the trees are shallower. */
  private addReads(reads: number[], more: readonly number[]): void {
    for (let at = 0; at < more.length; at++) {
      const slot = more[at] ?? 0;
      const source = this.slots.sources[slot] ?? slot;
      const read = source < this.slots.partCount ? source : slot;
      if (!reads.includes(read)) reads.push(read);
    }
  }

  private addPatch({ action, changes }: Transition): void {
    const { patches, slots } = this;
    const { renamings } = this.orbit;
    patches.push(action.id);
    let parts = 0;
    while (parts < changes.length && (changes[parts] ?? 0) < slots.partCount) parts += 2;
    patches.push((changes.length - parts) / 2);
    for (let at = parts; at < changes.length; at++) patches.push(changes[at] ?? 0);
    const flips = this.scratch;
    for (let image = 0; image <= renamings.length; image++) {
      for (let at = 0; at < parts; at += 2) {
        const slot = changes[at] ?? 0;
        const before = this.cursor.state[slot] ?? 0;
        const renaming = image === 0 ? undefined : renamings[image - 1];
        this.flip(flips, 0, renaming, slot, before, slots.after(slot, before, changes[at + 1] ?? 0));
      }
      const count = patches.push(0);
      for (let word = 0; word < this.packing.words; word++) {
        if (flips[word] === 0) continue;
        patches.push(word);
        patches.push(flips[word] ?? 0);
        flips[word] = 0;
      }
      patches.items[count] = (patches.length - count - 1) / 2;
    }
  }
}
