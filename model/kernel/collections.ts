import { castDraft, current, isDraft } from "immer";

/** Sets are sorted arrays, so that equal situations are equal values. */
export function addTo<Item extends number | string>(set: Item[], item: Item): void {
  if (set.includes(item)) return;
  const after = set.findIndex((member) => member > item);
  set.splice(after < 0 ? set.length : after, 0, item);
}

export function removeFrom<Item>(list: Item[], item: Item): void {
  const position = list.indexOf(item);
  if (position >= 0) list.splice(position, 1);
}

/** Key order is no part of a state, so whatever depends on order goes through here. */
export function sortedEntries<Value>(record: Readonly<Record<string, Value>>): [string, Value][] {
  return Object.entries(record).sort(([left], [right]) => (left < right ? -1 : 1));
}

export function range(length: number): number[] {
  const indexes: number[] = [];
  while (indexes.length < length) indexes.push(indexes.length);
  return indexes;
}

export function permutations<Item>(items: readonly Item[]): Item[][] {
  if (items.length <= 1) return [[...items]];
  return items.flatMap((first, index) => permutations(items.toSpliced(index, 1)).map((rest) => [first, ...rest]));
}

/** An entry that the model's own bookkeeping guarantees. If it is missing, the model is wrong, and not Spark. */
export function entry<Entries, Key extends keyof Entries>(record: Entries, key: Key): NonNullable<Entries[Key]> {
  const value = record[key];
  if (value === undefined || value === null) throw new Error(`The model has lost track of ${String(key)}`);
  return value;
}

const MOST_MEMOISED = 4096;

/**
 * A pure function that keeps its recent answers, by the identity of its input. That must never change, so it cannot be
 * a draft or a view (`Part.byField`, `Part.byEntry`). For a fact about a view of a record, use `projection`.
 */
export function memoised<Input extends object, Output extends object>(
  derive: (input: Input) => Output,
): (input: Input) => Output {
  const known = new Map<Input, Output>();
  return (input) => {
    let output = known.get(input);
    if (!output) {
      if (known.size === MOST_MEMOISED) known.clear();
      output = derive(input);
      known.set(input, output);
    }
    return output;
  };
}

/** What an edited value is now, whatever becomes of it later. Unlike immer's `current`, it also takes a plain copy. */
export function snapshot<Value>(edited: Value): Value {
  return isDraft(edited) ? (current(castDraft(edited)) as Value) : JSON.parse(JSON.stringify(edited));
}
