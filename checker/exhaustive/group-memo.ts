import type { Key, Packing } from "../cache/packing.ts";
import { HOLDS_BACK_LATE, LATE } from "../paces.ts";
import { KeyMemo } from "./key-memo.ts";
import type { KeyRows } from "./key-rows.ts";
import type { Orbit } from "./orbit.ts";
import { type RuleGroup, ruleGroups } from "./rule-groups.ts";
import type { RulePatches } from "./rule-patches.ts";

const MOST_TABLE_BITS = 14;
/** Slots gain bits as a search goes on, but ever more slowly. */
const GROWTH_BETWEEN_GROUPINGS = 8;

interface MemoisedGroup {
  readonly paceClass: number;
  readonly heldBackBy: number;
  readonly rules: Int32Array;
  /** A result is a count of moves, and then for each the bits that it flips in the key. */
  readonly memo: KeyMemo;
}

/**
 * Makes a state's successors without unpacking it, by memoising the moves of each group of rules by the slots that it
 * touches. That pays only while every group sees a small share of the state.
 */
export class GroupMemo {
  isFutile = false;
  private readonly orbit: Orbit;
  private readonly packing: Packing;
  private readonly rows: KeyRows;
  private readonly patches: RulePatches;
  private groups: readonly MemoisedGroup[] = [];
  private gathered = 0;
  private nextGrouping = 0;

  constructor(orbit: Orbit, packing: Packing, rows: KeyRows, patches: RulePatches) {
    this.orbit = orbit;
    this.packing = packing;
    this.rows = rows;
    this.patches = patches;
  }

  get bytes(): number {
    return this.groups.reduce((sum, { memo }) => sum + memo.bytes, 0);
  }

  /** Adds a stored state's successors to `rows`, and returns the classes of pace that have a move. */
  gather(index: number, key: Key): number {
    if (this.gathered++ === this.nextGrouping) this.regroup();
    const { groups, rows } = this;
    const { words } = rows;
    let offered = 0;
    for (let next = 0; next < groups.length; next++) {
      const group = groups[next];
      if (group === undefined || (offered & group.heldBackBy) !== 0) continue;
      let start = group.memo.find(key);
      if (start < 0) start = this.learn(group, index, key);
      if (start === 0) break;
      const flips = group.memo.cells.items;
      const moves = flips[start] ?? 0;
      if (moves === 0) continue;
      rows.reserve(moves);
      const { items } = rows;
      const end = (rows.count + moves) * words;
      for (let at = rows.count * words, from = start + 1; at < end; ) {
        for (let word = 0; word < words; word++) items[at++] = (key[word] ?? 0) ^ (flips[from++] ?? 0);
      }
      rows.count += moves;
      offered |= group.paceClass;
    }
    return offered;
  }

  /** Returns where the group's result starts, or 0 if the rows have become too short for it. */
  private learn({ rules, memo }: MemoisedGroup, index: number, key: Key): number {
    const { rows } = this;
    const { count, words } = rows;
    this.orbit.visit(index);
    this.patches.gatherFrom(rules);
    if (words !== this.packing.words) return 0;
    const start = memo.add(key);
    this.isFutile ||= memo.isFutile;
    const length = (rows.count - count) * words;
    memo.cells.extend(1 + length);
    const cells = memo.cells.items;
    cells[start] = rows.count - count;
    for (let at = 0; at < length; at++) {
      cells[start + 1 + at] = (rows.items[count * words + at] ?? 0) ^ (key[at % words] ?? 0);
    }
    rows.count = count;
    return start;
  }

  private regroup(): void {
    this.nextGrouping = GROWTH_BETWEEN_GROUPINGS * this.gathered;
    this.groups = ruleGroups(this.orbit.cursor.machine.footprints, this.packing).map((group) => this.memoised(group));
  }

  private memoised({ paceClass, members, slots }: RuleGroup): MemoisedGroup {
    const { machine } = this.orbit.cursor;
    const rules = machine.rulesWhere((footprint) => members.includes(footprint));
    const same = this.groups.find((group) => group.rules.every((word, at) => word === rules[at]));
    if (same) return same;
    const memo = new KeyMemo(this.packing, MOST_TABLE_BITS);
    memo.dependOn(slots);
    return { paceClass, heldBackBy: paceClass === LATE ? HOLDS_BACK_LATE : 0, rules, memo };
  }
}
