import type { Key } from "../cache/packing.ts";
import type { StateSet } from "../cache/state-set.ts";
import { IntList } from "../collections/int-list.ts";
import { LATE, PACE_CLASSES, URGENT } from "../paces.ts";
import { GroupMemo } from "./group-memo.ts";
import { KeyRows } from "./key-rows.ts";
import type { Orbit } from "./orbit.ts";
import { RulePatches } from "./rule-patches.ts";

/** Makes the keys of a stored state's successors, each the least in its orbit, without visiting them. */
export class Successors {
  readonly rows = new KeyRows();
  /** For each state that was gathered, where its rows end. */
  readonly rowEnds = new IntList();
  /** The key of the state that was gathered last. */
  readonly key: Key;
  /** Whether one of its successors is by a move that must happen even if work never ends. */
  hasOwedMove = false;
  private readonly states: StateSet;
  private readonly orbit: Orbit;
  private readonly patches: RulePatches;
  private readonly classes: readonly { readonly paceClass: number; readonly rules: Int32Array }[];
  /** Of no use under symmetry, where the state must be unpacked to be renamed. */
  private memo: GroupMemo | undefined;

  constructor(states: StateSet, orbit: Orbit) {
    const { machine } = orbit.cursor;
    this.states = states;
    this.orbit = orbit;
    this.key = states.packing.newKey();
    this.patches = new RulePatches(orbit, states.packing, this.rows);
    this.classes = PACE_CLASSES.map((paceClass) => ({ paceClass, rules: machine.rulesAt(paceClass) }));
    this.memo = orbit.renamings.length > 0 ? undefined : new GroupMemo(orbit, states.packing, this.rows, this.patches);
  }

  get bytes(): number {
    return this.patches.bytes + (this.memo?.bytes ?? 0);
  }

  /** Adds to `rows`. */
  gather(index: number): void {
    const { rows, states } = this;
    const { count } = rows;
    states.keyAt(index, this.key);
    if (this.memo?.isFutile) this.memo = undefined;
    const offered = this.memo ? this.memo.gather(index, this.key) : this.deriveAll(index);
    this.hasOwedMove = (offered & (URGENT | LATE)) !== 0;
    if (rows.words === states.packing.words) {
      this.rowEnds.push(rows.count);
      return;
    }
    // Some key needed another word, so what was added is wrong.
    rows.count = count;
    rows.widen(states.packing.words);
    this.gather(index);
  }

  /** Returns the classes of pace that have a move. */
  private deriveAll(index: number): number {
    const { classes, rows } = this;
    this.orbit.visit(index);
    let offered = 0;
    for (let at = 0; at < classes.length; at++) {
      const next = classes[at];
      if (!next || (next.paceClass === LATE && offered !== 0)) continue;
      const { count } = rows;
      this.patches.gatherFrom(next.rules);
      if (rows.count > count) offered |= next.paceClass;
    }
    return offered;
  }
}
