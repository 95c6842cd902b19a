import { IntList } from "../collections/int-list.ts";
import { PairTable } from "../collections/pair-table.ts";
import type { AnyQuestion } from "../projection.ts";
import { Domain } from "./domain.ts";
import { ARRAY, NOTHING, OBJECT } from "./shapes.ts";
import type { Values } from "./values.ts";

const BYTES_PER_RESULT = 56;

/** Something that follows from the value in one slot. */
export class Projection {
  /** What stands for it in a list of reads. */
  readonly read: number;
  readonly slot: number;
  readonly results: Domain;
  private readonly inputs: Domain;
  private readonly derive: (id: number) => number;
  /** By the number of the slot's value: 1 + that of the result, or 0 until it is wanted. */
  private readonly numbers = new IntList();

  constructor(values: Values, inputs: Domain, read: number, slot: number, derive: (id: number) => number) {
    this.read = read;
    this.slot = slot;
    this.results = new Domain(values);
    this.inputs = inputs;
    this.derive = derive;
  }

  get bytes(): number {
    return this.numbers.items.byteLength + this.results.ids.length * BYTES_PER_RESULT;
  }

  numberFor(input: number): number {
    const known = input < this.numbers.length ? (this.numbers.items[input] ?? 0) : 0;
    return known > 0 ? known - 1 : this.learn(input);
  }

  private learn(input: number): number {
    const { numbers } = this;
    const result = this.results.numberOfId(this.derive(this.inputs.ids[input] ?? 0));
    if (input >= numbers.length) numbers.extend(input + 1 - numbers.length);
    numbers.items[input] = result + 1;
    return result;
  }
}

/** For one question and key: the facts that it finds in a record, by name, and its answer. */
export interface QuestionProjections {
  readonly facts: Projection;
  readonly answer: Projection;
}

/** The projections of one slot that holds a record. */
export class RecordProjections {
  private readonly values: Values;
  private readonly add: (derive: (id: number) => number) => Projection;
  private readonly entries = new Map<string, Projection>();
  private readonly questions = new Map<AnyQuestion, Map<unknown, QuestionProjections>>();
  private readonly memos: PairTable[] = [];

  constructor(values: Values, add: RecordProjections["add"]) {
    this.values = values;
    this.add = add;
  }

  get bytes(): number {
    return this.memos.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  entry(name: string): Projection {
    return this.entries.get(name) ?? this.addEntry(name);
  }

  question(question: AnyQuestion, key: unknown): QuestionProjections {
    return this.questions.get(question)?.get(key) ?? this.addQuestion(question, key);
  }

  private addEntry(name: string): Projection {
    const key = this.values.intern(name);
    const projection = this.add((record) => this.values.shapes.field(record, key));
    this.entries.set(name, projection);
    return projection;
  }

  private addQuestion(question: AnyQuestion, key: unknown): QuestionProjections {
    const { values, questions } = this;
    const { factOf, answer } = question;
    const factIn = this.cachedByIds((name, entry) =>
      factOf(values.get(entry) as never, key as never, String(values.get(name))),
    );
    const answerFrom = answer && this.cachedByIds((facts) => answer(values.get(facts) as unknown[]));
    const projections = {
      facts: this.add((record) => values.shapes.mapFields(record, factIn, OBJECT)),
      answer: this.add((record) => {
        const facts = values.shapes.mapFields(record, factIn, ARRAY);
        return answerFrom ? answerFrom(facts, NOTHING) : facts;
      }),
    };
    questions.set(question, (questions.get(question) ?? new Map()).set(key, projections));
    return projections;
  }

  /** Takes two ids, of which the first is not `NOTHING`, and gives the id of what it makes of them. */
  private cachedByIds(derive: (first: number, second: number) => unknown): (first: number, second: number) => number {
    const results = new PairTable();
    this.memos.push(results);
    return (first, second) => {
      const known = results.get(first, second);
      if (known > 0) return known - 1;
      const result = this.values.intern(derive(first, second));
      results.add(first, second, result + 1);
      return result;
    };
  }
}
