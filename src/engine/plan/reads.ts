import type { Aws } from "../../aws/aws.ts";
import type { Definition, Lookup } from "../../resources/contract.ts";
import { UNKNOWN } from "../../schema/unknown.ts";
import type { Doc } from "../../schema/value.ts";
import { bind } from "../compile/bind.ts";
import { contextOf } from "../compile/links.ts";
import { isLookup } from "../compile/lookups.ts";
import { addressKey, isIdentified } from "../state.ts";
import { keyOfStep, plannedOutputs, type Step } from "../step.ts";
import type { Accounts } from "./account.ts";
import { decide } from "./review.ts";

/** A plan's reads. One waits for the states that its own refers to only if its name comes from what AWS reports of them. */
export class Reads {
  private readonly started = new Map<Step, Promise<Doc | undefined>>();
  private readonly byAddress = new Map<string, Step>();

  constructor(
    steps: readonly Step[],
    private readonly accounts: Accounts,
  ) {
    const named = steps.filter(({ state }) => isIdentified(state.type, state.draft));
    for (const step of named) this.byAddress.set(keyOfStep(step), step);
    for (const step of steps.filter(({ state }) => !isLookup(state))) {
      const spec = isIdentified(step.state.type, step.desired) ? step.desired : withDeclaredNames(step);
      // A failure is reported when the step's turn comes, if it comes.
      this.start(step, spec).catch(() => {});
    }
  }

  /** Undefined too while the resource's name is unknown. */
  async of(step: Step): Promise<Doc | undefined> {
    const { state, desired } = step;
    return state.observes && isIdentified(state.type, desired)
      ? this.observe(step, state.observes)
      : this.start(step, desired);
  }

  private async start(step: Step, spec: Doc): Promise<Doc | undefined> {
    const { type } = step.state;
    if (!isIdentified(type, spec)) return undefined;
    const read = this.started.get(step) ?? type.read(this.accounts.snapshot(step.aws), spec);
    this.started.set(step, read);
    return read;
  }

  /** A look-up of something that the run itself declares gives what the run will make of it. */
  private observe(step: Step, type: Definition): Promise<Doc | undefined> {
    step.isForecast = this.byAddress.has(addressKey(step.aws, type.address(step.desired)));
    return this.lookupFrom(step.aws).expected(type, step.desired);
  }

  lookupFrom(connection: Aws): Lookup {
    const aws = this.accounts.snapshot(connection);
    return {
      aws,
      expected: async (type, identity) => {
        const step = this.byAddress.get(addressKey(aws, type.address(identity)));
        if (!step) return type.read(aws, identity);
        // The state's own turn may not have come, so this goes by what it says without references.
        const decision = decide({ ...step, desired: step.state.draft, found: await this.of(step) });
        return decision.target && { ...identity, ...plannedOutputs({ ...step, decision }).values };
      },
    };
  }
}

/** A state's arguments with the references that need no read: to where it runs, and to the names that other states give. */
function withDeclaredNames({ state, aws }: Step): Doc {
  const { spec, problems } = bind(state, ({ text, body }) => {
    const link = state.links.get(text);
    if (!link) return contextOf(aws, body);
    const [member, ...deeper] = link.pattern;
    const isName = typeof member === "string" && deeper.length === 0 && link.state.type.identity.includes(member);
    return (isName && link.state.draft[member]) || UNKNOWN;
  });
  return problems.errors.length === 0 ? spec : state.draft;
}
