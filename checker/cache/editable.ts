import { current, Immer, isDraft } from "immer";
import type { Domain } from "./domain.ts";
import type { Slots } from "./slots.ts";

// Drafts are never finished: interning reads them, and freezes its own copy.
const immer = new Immer({ autoFreeze: false });

/** A recipe edits a plain copy as it does a draft, and for a value of so few objects the copy costs less. */
const MOST_COPIED = 100;

/** What a reducer gets for one of a domain's values. */
export function editable({ values }: Slots, { ids }: Domain, number: number): unknown {
  const id = ids[number] ?? 0;
  return values.shapes.sizes.at(id) > MOST_COPIED ? immer.createDraft(Object(values.get(id))) : values.thaw(id);
}

/** What a draft left alone comes back as the same objects, which need no second look. */
export function edited(draft: unknown): unknown {
  return isDraft(draft) ? current(Object(draft)) : draft;
}
