import { IntList } from "../collections/int-list.ts";
import { type Condition, ImpureCondition, type Quantified, quantified } from "../invariant.ts";
import { DecisionTrees, type Tree, UNKNOWN } from "./decision-trees.ts";
import type { Dependencies } from "./dependencies.ts";
import type { ReadTracker } from "./read-tracker.ts";
import type { Slots } from "./slots.ts";

/** For each test and each family's lists, so that one that reads everything cannot crowd out the others. */
const MOST_READS = 500_000;
/** A test whose trees have missed so often, and never hit, learns no more until they do. */
const MOST_MISSES_WITHOUT_HIT = 256;
const BYTES_PER_SUBJECT = 40;

/** A subject's cells: its value's id, and then for each word a mask of the conditions that it passes in every state. */
const VALUE = 0;
const CLEARED = 1;

/** The conditions that have the same subjects. */
interface Family<World> {
  readonly list: Quantified<World>["subjects"];
  readonly members: Int32Array;
  /** From a value's id to its subject. */
  readonly subjects: Map<number, number>;
  /** How many cells a subject takes. After its masks it has a tree for each member. */
  cells: number;
  tree: Tree;
  reads: number;
}

interface Test<World> {
  readonly passes: Quantified<World>["passes"];
  readonly world: World;
  /** Which of a subject's cells holds its tree. */
  readonly cell: number;
  /** How often its trees were asked, and how often in vain. */
  questions: number;
  misses: number;
  reads: number;
}

interface Setting<World> {
  readonly slots: Slots;
  readonly tracker: ReadTracker;
  readonly world: World;
  readonly worldByField: World;
  /** Where the conditions begin among the answers of `Dependencies`. */
  readonly firstWord: number;
}

/** Memoises conditions for each of their subjects, by the slots that they read. A plain condition has one subject. */
export class ConditionCache<World> {
  /** Every part and channel that some condition has read so far. */
  readonly slotsRead = new Set<number>();
  private readonly setting: Setting<World>;
  private readonly families: Family<World>[] = [];
  private readonly tests: readonly Test<World>[];
  private readonly trees: DecisionTrees;
  private readonly subjects = new IntList();
  /** Each is a count, and then so many subjects. */
  private readonly lists = new IntList();

  constructor(conditions: readonly Condition<World>[], setting: Setting<World>) {
    this.setting = setting;
    this.trees = new DecisionTrees(setting.slots);
    this.tests = conditions.map((condition, index) => {
      const { subjects, passes } = quantified(condition);
      const family = this.familyOf(subjects, Math.ceil(conditions.length / 32));
      family.members[index >> 5] = (family.members[index >> 5] ?? 0) | (1 << index);
      return {
        passes,
        world: condition.byField ? setting.worldByField : setting.world,
        cell: family.cells++,
        questions: 0,
        misses: 0,
        reads: 0,
      };
    });
  }

  get bytes(): number {
    const known = this.families.reduce((sum, { subjects }) => sum + subjects.size, 0);
    return this.trees.bytes + this.subjects.items.byteLength + this.lists.items.byteLength + known * BYTES_PER_SUBJECT;
  }

  /** Of the conditions that are asked in one word of a mask, those that are false. */
  failing(word: number, asked: number, state: Int32Array, dependencies: Dependencies): number {
    const { families, trees, tests } = this;
    const answers = this.setting.firstWord + word;
    let failed = 0;
    for (let index = 0; index < families.length; index++) {
      const family = families[index];
      const together = asked & (family?.members[word] ?? 0);
      if (!family || together === 0) continue;
      let list = trees.recallFor(answers, together, dependencies, family.tree, state);
      if (list === UNKNOWN) list = this.list(family, state, answers, together, dependencies);
      const lists = this.lists.items;
      const subjects = this.subjects.items;
      for (let at = list + 1, last = list + (lists[list] ?? 0); at <= last; at++) {
        const subject = lists[at] ?? 0;
        for (let bits = together & ~failed & ~(subjects[subject + CLEARED + word] ?? 0); bits !== 0; bits &= bits - 1) {
          const bit = bits & -bits;
          const condition = word * 32 + 31 - Math.clz32(bit);
          const test = tests[condition];
          if (!test) continue;
          test.questions++;
          const truth = trees.recallFor(answers, bit, dependencies, subjects[subject + test.cell] ?? 0, state);
          if (truth === UNKNOWN ? !this.test(condition, subject, state, dependencies) : truth === 0) failed |= bit;
        }
      }
    }
    return failed;
  }

  private familyOf(list: Family<World>["list"], words: number): Family<World> {
    const known = this.families.find((family) => family.list === list);
    if (known) return known;
    const members = new Int32Array(words);
    const family = { list, members, subjects: new Map(), cells: CLEARED + words, tree: 0, reads: 0 };
    this.families.push(family);
    return family;
  }

  private list(
    family: Family<World>,
    state: Int32Array,
    word: number,
    bits: number,
    dependencies: Dependencies,
  ): number {
    const { tracker, slots, worldByField } = this.setting;
    const reads = tracker.begin(state);
    const values = family.list(worldByField);
    const list = this.lists.push(values.length);
    for (let at = 0; at < values.length; at++) {
      const id = slots.values.intern(values[at]);
      this.lists.push(family.subjects.get(id) ?? this.addSubject(family, id));
    }
    dependencies.note(reads, word, bits);
    if (this.countReads(family, reads)) family.tree = this.learn(family.tree, state, reads, list);
    // The next list will overwrite one that is not kept.
    else this.lists.length = list;
    return list;
  }

  private addSubject(family: Family<World>, id: number): number {
    const subject = this.subjects.extend(family.cells);
    this.subjects.items[subject + VALUE] = id;
    family.subjects.set(id, subject);
    return subject;
  }

  private test(condition: number, subject: number, state: Int32Array, dependencies: Dependencies): boolean {
    const test = this.tests[condition];
    if (!test) throw new RangeError(`No condition ${condition}`);
    const { tracker, slots, firstWord } = this.setting;
    const cells = this.subjects.items;
    const reads = tracker.begin(state);
    const truth = Boolean(test.passes(slots.values.get(cells[subject + VALUE] ?? 0), test.world));
    dependencies.note(reads, firstWord + (condition >> 5), 1 << condition);
    const isFutile = ++test.misses === test.questions && test.misses > MOST_MISSES_WITHOUT_HIT && reads.length > 0;
    if (!this.countReads(test, reads) || isFutile) return truth;
    cells[subject + test.cell] = this.learn(cells[subject + test.cell] ?? 0, state, reads, Number(truth));
    const cleared = subject + CLEARED + (condition >> 5);
    if (truth && reads.length === 0) cells[cleared] = (cells[cleared] ?? 0) | (1 << condition);
    return truth;
  }

  /** Adds to `slotsRead` and to the reader's count. Returns whether the trees may still learn from that reader. */
  private countReads(reader: { reads: number }, reads: readonly number[]): boolean {
    const { sources } = this.setting.slots;
    for (let at = 0; at < reads.length; at++) this.slotsRead.add(sources[reads[at] ?? 0] ?? 0);
    reader.reads += reads.length;
    return reader.reads <= MOST_READS;
  }

  private learn(tree: Tree, state: Int32Array, reads: readonly number[], result: number): Tree {
    const grown = this.trees.learn(tree, state, reads, result);
    if (grown === undefined) throw new ImpureCondition();
    return grown;
  }
}
