/** A pure function of a record and a key, whose result is plain JSON. */
export type Derive<Entries = never, Key = never, Result = unknown> = (entries: Entries, key: Key) => Result;

/** Under this symbol, a view of a record (`Part.byEntry`) has the function that answers its projections. */
export const PROJECT: unique symbol = Symbol("project");

export type Project = (derive: Derive, key: unknown) => unknown;

/**
 * Names a fact about a whole record. Code that asks for it is cached by the answer, and not by the record's entries.
 * The key is a string or a number, and the answer must not be edited.
 */
export function projection<Entries extends object, Result, Key = void>(
  derive: Derive<Entries, Key, Result>,
): Derive<Entries, Key, Result> {
  return (entries, key) => {
    const project = (entries as { [PROJECT]?: Project })[PROJECT];
    return project ? (project(derive, key) as Result) : derive(entries, key);
  };
}
