import type { Args, Channel, Move, Pace, Reader, Rule, Step } from "../../checker/system.ts";
import { memoised } from "./collections.ts";
import { type Footprint, union } from "./footprint.ts";
import type { Context, Layout, Node, View } from "./layout.ts";

/** The kinds of action that one rule offers. Each is named after Spark's method, and makes its sentence from its arguments. */
export type Actions = Readonly<Record<string, (args: never) => string>>;

type ArgsOf<Sentence> = Sentence extends () => string
  ? { readonly args?: undefined }
  : Sentence extends (args: infer Given) => string
    ? { readonly args: Given & Args }
    : never;

/** One action of a table, without its actor. */
export type ActionOf<Table> = {
  [Kind in keyof Table & string]: { readonly kind: Kind } & ArgsOf<Table[Kind]>;
}[keyof Table & string];

/** Something that a thread could do next. */
export type Option<Table> = ActionOf<Table> & { readonly thread: string; run(context: Context): void };

export interface RuleSpec<Table, Message> {
  readonly pace: Pace;
  readonly actions: Table;
  readonly touches: readonly Footprint[];
  readonly from?: Channel<Message>;
  options(view: View, message: Message): readonly Option<NoInfer<Table>>[];
}

/** Rules for these tables of actions. `Rules<A>` is no `Rules<A | B>`, so leaving a rule out does not compile. */
export interface Rules<Table> {
  readonly list: readonly Rule[];
  /** Never set: it only carries the type. */
  readonly covers?: (table: Table) => void;
}

type TableOf<Some> = Some extends Rules<infer Table> ? Table : never;

/** The rules that a module of action tables calls for. */
export type RulesFor<Module> = Rules<Module[keyof Module]>;

export function combine<Sets extends readonly Rules<never>[]>(...sets: Sets): Rules<TableOf<Sets[number]>> {
  return { list: sets.flatMap(({ list }) => list) };
}

/** For a feature that may be off. */
export function onlyIf<Table>(isOn: boolean, rules: Rules<Table>): Rules<Table> {
  return isOn ? rules : { list: [] };
}

export function forEachNode<Table>({ nodes }: Layout, rulesOf: (node: Node) => Rules<Table>): Rules<Table> {
  return { list: nodes.flatMap((node) => rulesOf(node).list) };
}

export function rule<Table extends Actions, Message = unknown>(
  layout: Layout,
  process: string,
  spec: RuleSpec<Table, Message>,
): Rules<Table> {
  const { pace, actions, from } = spec;
  // The checker hands every call the same reader and step, and copying the layout for each would cost more than most reducers.
  const viewOf = memoised((state: Pick<Reader, "read">): View => ({ ...layout, read: (part) => state.read(part) }));
  const contextOf = memoised(({ read, edit, send, say }: Step): Context => ({ ...layout, read, edit, send, say }));
  const built: Rule<Message> = {
    process,
    pace: pace === "late" && layout.config.slow ? "deadline" : pace,
    kinds: Object.keys(actions),
    from,
    ...union(...spec.touches),
    moves: (state, message) => {
      // Not `map`, for the reason that `Machine.askRule` gives.
      const moves: Move[] = [];
      for (const { thread, kind, args, run } of spec.options(viewOf(state), message)) {
        // `Option` pairs each kind with its own arguments, which TypeScript cannot follow through the lookup.
        const label = (actions[kind] as (args: unknown) => string)(args);
        const runWithLabel = (step: Step): void => {
          step.say(label);
          run(contextOf(step));
        };
        moves.push({ actor: thread, kind, args, label, run: runWithLabel });
      }
      return moves;
    },
  };
  return { list: [built] };
}

/** A rule that is silent once the driver has stopped or died. */
export function driverRule<Table extends Actions, Message = unknown>(
  layout: Layout,
  spec: RuleSpec<Table, Message>,
): Rules<Table> {
  return rule<Table, Message>(layout, "driver", {
    ...spec,
    touches: [...spec.touches, { reads: [layout.driver.jvm] }],
    options: (view, message) => {
      const { life } = view.read(layout.driver.jvm);
      return life === "running" || life === "stopping" ? spec.options(view, message) : [];
    },
  });
}

/** A rule that is silent unless the executor's process is running. */
export function executorRule<Table extends Actions, Message = unknown>(
  layout: Layout,
  node: Node,
  spec: RuleSpec<Table, Message>,
): Rules<Table> {
  return rule<Table, Message>(layout, node.id, {
    ...spec,
    touches: [...spec.touches, { reads: [node.process] }],
    options: (view, message) => (view.read(node.process).life === "running" ? spec.options(view, message) : []),
  });
}
