/** A question about a record, as pure functions whose results are plain JSON. */
export interface Question<Entry = never, Key = never, Fact = unknown, Answer = unknown> {
  /** What matters of one entry, or `undefined` if nothing does. */
  readonly factOf: (entry: Entry, key: Key, name: string) => Fact | undefined;
  /** Takes those facts, in the order of their entries' names. Without it, they are the answer. */
  readonly answer?: (facts: readonly Fact[]) => Answer;
}

export type AnyQuestion = Question<never, never, unknown>;
export type Project = (question: AnyQuestion, key: unknown) => unknown;
export type Projected<Entry, Key, Answer> = (entries: Readonly<Record<string, Entry>>, key: Key) => Answer;

/** Under this symbol, a view of a record (`Part.byEntry`) has the function that answers its projections. */
export const PROJECT: unique symbol = Symbol("project");

/**
 * Names a question about a whole record. Code that asks it is cached by the answer, and `factOf` is cached by the entry.
 * The key is a string or a number. The answer must not be edited, or kept past an edit of the record.
 */
export function projection<Entry, Fact, Key = void, Answer = readonly Fact[]>(
  factOf: Question<Entry, Key, Fact>["factOf"],
  answer?: Question<Entry, Key, Fact, Answer>["answer"],
): Projected<Entry, Key, Answer> {
  const question = { factOf, answer } as AnyQuestion;
  return (entries, key) => {
    const project = (entries as { [PROJECT]?: Project })[PROJECT];
    return (project ? project(question, key) : answerWith(question, key, {}, entries)) as Answer;
  };
}

/** The same, for a list of what is found in all the entries. */
export function flatProjection<Entry, Item, Key = void>(
  itemsOf: (entry: Entry, key: Key) => readonly Item[],
): Projected<Entry, Key, readonly Item[]> {
  return projection(
    (entry: Entry, key: Key) => {
      const items = itemsOf(entry, key);
      return items.length > 0 ? items : undefined;
    },
    (lists) => lists.flat(),
  );
}

/** The answer from the facts that are known by name, once these entries have replaced theirs. */
export function answerWith(
  { factOf, answer }: AnyQuestion,
  key: unknown,
  known: Readonly<Record<string, unknown>>,
  entries: Readonly<Record<string, unknown>>,
): unknown {
  const names = Object.keys(entries);
  for (const name in known) if (!Object.hasOwn(entries, name)) names.push(name);
  const facts: unknown[] = [];
  for (const name of names.sort()) {
    let fact = known[name];
    if (Object.hasOwn(entries, name)) {
      fact = entries[name] === undefined ? undefined : factOf(entries[name] as never, key as never, name);
    }
    if (fact !== undefined) facts.push(fact);
  }
  return answer ? answer(facts) : facts;
}

/** A record's keys, sorted. On a view it reads no entry. */
export const keysOf: Projected<unknown, void, readonly string[]> = projection((_entry, _key, name) => name);

/** A record's values in that order, for reading only. On a view it is one read, and not one for each entry. */
export const valuesOf = projection((entry) => entry) as <Entry>(
  entries: Readonly<Record<string, Entry>>,
) => readonly Entry[];
