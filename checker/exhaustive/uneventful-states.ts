import type { Key, Packing } from "../cache/packing.ts";
import { maskOf } from "../condition-table.ts";
import { KeyMemo } from "./key-memo.ts";
import type { Orbit } from "./orbit.ts";

const MOST_TABLE_BITS = 18;

/**
 * Remembers, by the parts that conditions read, the states in which a search found nothing to note. Most states differ
 * from some earlier one only in their channels.
 */
export class UneventfulStates {
  private readonly orbit: Orbit;
  private readonly memo: KeyMemo;
  private readonly allConditions: Int32Array;
  private knownSlots = 0;

  constructor(orbit: Orbit, packing: Packing) {
    this.orbit = orbit;
    this.allConditions = maskOf([...orbit.cursor.machine.conditions.keys()]);
    this.memo = new KeyMemo(packing, MOST_TABLE_BITS);
  }

  get bytes(): number {
    return this.memo.bytes;
  }

  has(key: Key): boolean {
    return !this.memo.isFutile && this.memo.find(key) > 0;
  }

  /** Adds the state on which the orbit stands, once its conditions have been asked. It must be new. */
  add(key: Key): void {
    const { memo, orbit } = this;
    if (memo.isFutile) return;
    const { conditionCache, slots, ruleWords } = orbit.cursor.machine;
    const { slotsRead } = conditionCache;
    for (let channel = slots.partCount; channel < slots.count; channel++) {
      for (let at = 0; at < orbit.cursors.length; at++) {
        if (orbit.cursors[at]?.dependencies.mayRestOn(channel, this.allConditions, ruleWords)) return;
      }
    }
    if (slotsRead.size > this.knownSlots) {
      memo.dependOn(orbit.withImages(slotsRead).filter((slot) => slot < slots.partCount));
      this.knownSlots = slotsRead.size;
    }
    memo.add(key);
  }
}
