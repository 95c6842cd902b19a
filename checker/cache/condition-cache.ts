import { type Condition, ImpureCondition, type Quantified, quantified } from "../invariant.ts";
import { DecisionTrees, type Tree, UNKNOWN } from "./decision-trees.ts";
import type { Dependencies } from "./dependencies.ts";
import type { ReadTracker } from "./read-tracker.ts";
import type { Slots } from "./slots.ts";

/** For each test and each listing, so that one that reads everything cannot crowd out the others. */
const MOST_READS = 500_000;
const BYTES_PER_SUBJECT = 300;
const BYTES_PER_LIST = 80;

/** A piece of model code, with how many of its reads the trees hold. */
interface Learner {
  reads: number;
}

/** The conditions that have the same subjects. */
interface Family<World> extends Learner {
  readonly list: Quantified<World>["subjects"];
  /** A mask of conditions. */
  readonly members: number[];
  size: number;
  tree: Tree;
  readonly subjects: Map<number, Subject>;
}

interface Test<World> extends Learner {
  readonly family: Family<World>;
  /** Its place in the family. */
  readonly rank: number;
  readonly world: World;
  readonly passes: Quantified<World>["passes"];
}

interface Subject {
  readonly value: unknown;
  /** A mask of the conditions that it passes in every state, since they read nothing else. */
  readonly cleared: number[];
  /** By rank. */
  readonly trees: Tree[];
}

/** Memoises conditions for each of their subjects, by the slots that they read. A plain condition has one subject. */
export class ConditionCache<World> {
  /** Every part and channel that some condition has read so far. */
  readonly slotsRead = new Set<number>();
  private readonly slots: Slots;
  private readonly tracker: ReadTracker;
  private readonly worldByField: World;
  /** Where the conditions begin among the answers of `Dependencies`. */
  private readonly firstWord: number;
  private readonly tests: readonly Test<World>[];
  private readonly trees: DecisionTrees;
  private readonly lists: (readonly Subject[])[] = [];
  private subjectCount = 0;

  constructor(
    conditions: readonly Condition<World>[],
    views: { readonly whole: World; readonly byField: World },
    { slots, tracker, firstWord }: { slots: Slots; tracker: ReadTracker; firstWord: number },
  ) {
    this.slots = slots;
    this.trees = new DecisionTrees(this.slots);
    this.tracker = tracker;
    this.worldByField = views.byField;
    this.firstWord = firstWord;
    const families = new Map<unknown, Family<World>>();
    this.tests = conditions.map((condition, index) => {
      const { subjects: list, passes } = quantified(condition);
      const family = families.get(list) ?? {
        list,
        members: new Array<number>((conditions.length >> 5) + 1).fill(0),
        size: 0,
        tree: 0,
        subjects: new Map(),
        reads: 0,
      };
      families.set(list, family);
      family.members[index >> 5] = (family.members[index >> 5] ?? 0) | (1 << index);
      return { family, rank: family.size++, world: condition.byField ? views.byField : views.whole, passes, reads: 0 };
    });
  }

  get bytes(): number {
    return this.trees.bytes + this.subjectCount * BYTES_PER_SUBJECT + this.lists.length * BYTES_PER_LIST;
  }

  /** Of the conditions that are asked in one word of a mask, those that are false. */
  failing(word: number, asked: number, state: Int32Array, dependencies: Dependencies): number {
    const { trees, tests } = this;
    const answers = this.firstWord + word;
    let failed = 0;
    for (let left = asked; left !== 0; ) {
      const family = tests[word * 32 + 31 - Math.clz32(left & -left)]?.family;
      if (!family) throw new RangeError("No such condition");
      const together = left & (family.members[word] ?? 0);
      left &= ~together;
      const known = trees.recallFor(answers, together, dependencies, family.tree, state);
      const subjects =
        (known !== UNKNOWN && this.lists[known]) || this.list(family, state, answers, together, dependencies);
      for (let at = 0; at < subjects.length; at++) {
        const subject = subjects[at];
        if (!subject) continue;
        for (let bits = together & ~failed & ~(subject.cleared[word] ?? 0); bits !== 0; bits &= bits - 1) {
          const bit = bits & -bits;
          const condition = word * 32 + 31 - Math.clz32(bit);
          const tree = subject.trees[tests[condition]?.rank ?? 0] ?? 0;
          const truth = trees.recallFor(answers, bit, dependencies, tree, state);
          if (truth === UNKNOWN ? !this.test(condition, subject, state, dependencies) : truth === 0) failed |= bit;
        }
      }
    }
    return failed;
  }

  private list(
    family: Family<World>,
    state: Int32Array,
    word: number,
    bits: number,
    dependencies: Dependencies,
  ): Subject[] {
    const reads = this.tracker.begin(state);
    const values = family.list(this.worldByField);
    const subjects = new Array<Subject>(values.length);
    for (let at = 0; at < values.length; at++) {
      const id = this.slots.values.intern(values[at]);
      subjects[at] = family.subjects.get(id) ?? this.addSubject(family, id);
    }
    dependencies.note(reads, word, bits);
    if (this.hasRoom(family, reads)) family.tree = this.learn(family.tree, state, reads, this.lists.push(subjects) - 1);
    return subjects;
  }

  private addSubject({ members, size, subjects }: Family<World>, id: number): Subject {
    const subject = {
      value: this.slots.values.get(id),
      cleared: new Array<number>(members.length).fill(0),
      trees: new Array<Tree>(size).fill(0),
    };
    subjects.set(id, subject);
    this.subjectCount++;
    return subject;
  }

  private test(condition: number, subject: Subject, state: Int32Array, dependencies: Dependencies): boolean {
    const test = this.tests[condition];
    if (!test) throw new RangeError("No such condition");
    const { cleared, trees } = subject;
    const word = condition >> 5;
    const reads = this.tracker.begin(state);
    const truth = Boolean(test.passes(subject.value, test.world));
    dependencies.note(reads, this.firstWord + word, 1 << condition);
    if (!this.hasRoom(test, reads)) return truth;
    trees[test.rank] = this.learn(trees[test.rank] ?? 0, state, reads, Number(truth));
    if (truth && reads.length === 0) cleared[word] = (cleared[word] ?? 0) | (1 << condition);
    return truth;
  }

  private hasRoom(learner: Learner, reads: readonly number[]): boolean {
    for (let at = 0; at < reads.length; at++) this.slotsRead.add(this.slots.sources[reads[at] ?? 0] ?? 0);
    learner.reads += reads.length;
    return learner.reads <= MOST_READS;
  }

  private learn(tree: Tree, state: Int32Array, reads: readonly number[], result: number): Tree {
    const grown = this.trees.learn(tree, state, reads, result);
    if (grown === undefined) throw new ImpureCondition();
    return grown;
  }
}
