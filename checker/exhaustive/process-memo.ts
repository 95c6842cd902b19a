import type { Footprint } from "../cache/footprint.ts";
import type { Key, Packing } from "../cache/packing.ts";
import type { Machine } from "../machine.ts";
import { KeyMemo } from "./key-memo.ts";
import type { KeyRows } from "./key-rows.ts";
import { LATE, PACE_CLASSES, URGENT } from "./pace-classes.ts";

const MOST_TABLE_BITS = 14;
/** Rules share a memo while together they touch so few bits of the key. Few combinations of those occur. */
const MOST_SHARED_BITS = 15;

/** Neighbouring rules of one class of pace. */
interface RuleGroup {
  readonly paceClass: number;
  readonly heldBackBy: number;
  readonly rules: Int32Array;
  /** Each result is a count of moves, and then for each the bits that it flips in the key. */
  readonly memo: KeyMemo;
}

/**
 * Makes a state's successors without unpacking it, by memoising each process's moves by the slots that it touches.
 * That pays only while every process sees a small share of the state.
 */
export class ProcessMemo {
  isFutile = false;
  private readonly packing: Packing;
  private readonly rows: KeyRows;
  private readonly derive: (rules: Int32Array) => void;
  private readonly machine: Machine;
  private groups: readonly RuleGroup[] = [];
  private gathered = 0;
  /** Slots gain bits as a search goes on, but ever more slowly. */
  private nextRegrouping = 0;

  /** `derive` adds the successors by these rules to `rows`, the slow way. */
  constructor(machine: Machine, packing: Packing, rows: KeyRows, derive: (rules: Int32Array) => void) {
    this.packing = packing;
    this.rows = rows;
    this.derive = derive;
    this.machine = machine;
  }

  get bytes(): number {
    return this.groups.reduce((sum, { memo }) => sum + memo.bytes, 0);
  }

  /** Adds to `rows`, and returns the classes of pace that have a move. */
  gather(key: Key): number {
    if (this.gathered++ === this.nextRegrouping) this.regroup();
    const { groups, rows } = this;
    const { words } = rows;
    let offered = 0;
    for (let next = 0; next < groups.length; next++) {
      const group = groups[next];
      if (group === undefined || (offered & group.heldBackBy) !== 0) continue;
      let start = group.memo.find(key);
      if (start < 0) start = this.learn(group, key);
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
  private learn({ rules, memo }: RuleGroup, key: Key): number {
    const { rows } = this;
    const { count, words } = rows;
    this.derive(rules);
    if (words !== this.packing.words) return 0;
    const start = memo.add(key);
    this.isFutile ||= memo.isFutile;
    memo.cells.push(rows.count - count);
    for (let at = count * words; at < rows.count * words; at++) {
      memo.cells.push((rows.items[at] ?? 0) ^ (key[at % words] ?? 0));
    }
    rows.count = count;
    return start;
  }

  private regroup(): void {
    const { machine, packing } = this;
    this.nextRegrouping = 8 * this.gathered;
    this.groups = neighbours(machine.footprints, packing).map(({ paceClass, members, slots }) => {
      const rules = machine.rulesWhere((footprint) => members.includes(footprint));
      const same = this.groups.find((group) => group.rules.every((word, at) => word === rules[at]));
      return same ?? { paceClass, heldBackBy: paceClass === LATE ? URGENT : 0, rules, memo: this.memoOf(slots) };
    });
  }

  private memoOf(slots: Iterable<number>): KeyMemo {
    const memo = new KeyMemo(this.packing, MOST_TABLE_BITS);
    memo.dependOn(slots);
    return memo;
  }
}

interface Neighbours {
  readonly paceClass: number;
  readonly members: Footprint[];
  slots: ReadonlySet<number>;
}

function neighbours(footprints: readonly Footprint[], packing: Packing): Neighbours[] {
  const runs: Neighbours[] = [];
  for (const footprint of footprints.toSorted((one, other) => classOf(one) - classOf(other))) {
    const { readable, sendable, from } = footprint;
    const slots = new Set([...readable, ...sendable, from ?? []].flat());
    const run = runs.at(-1);
    const together = new Set([...(run?.slots ?? []), ...slots]);
    if (
      run?.paceClass === classOf(footprint) &&
      packing.bitsOf(together) <= Math.max(MOST_SHARED_BITS, packing.bitsOf(run.slots))
    ) {
      run.members.push(footprint);
      run.slots = together;
    } else runs.push({ paceClass: classOf(footprint), members: [footprint], slots });
  }
  return runs;
}

function classOf({ rule }: Footprint): number {
  return PACE_CLASSES[rule.pace];
}
