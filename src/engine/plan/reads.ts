import type { Aws } from "../../aws/aws.ts";
import type { Definition, Lookup } from "../../resources/contract.ts";
import type { Doc } from "../../schema/value.ts";
import { isLookup } from "../compile/lookups.ts";
import { addressKey, isIdentified } from "../state.ts";
import { keyOfStep, plannedOutputs, type Step } from "../step.ts";
import type { Accounts } from "./account.ts";
import { decide } from "./review.ts";

/** A plan's reads. One waits for the states that its own refers to only if the resource's name comes from them. */
export class Reads {
  private readonly started = new Map<Step, Promise<Doc | undefined>>();
  private readonly byAddress = new Map<string, Step>();

  constructor(
    steps: readonly Step[],
    private readonly accounts: Accounts,
  ) {
    const named = steps.filter(({ state }) => isIdentified(state.type, state.draft));
    for (const step of named) this.byAddress.set(keyOfStep(step), step);
    // A failure is reported when the step's turn comes, if it comes.
    for (const step of named) if (!isLookup(step.state)) this.of(step).catch(() => {});
  }

  /** Undefined too while the resource's name is unknown. */
  async of(step: Step): Promise<Doc | undefined> {
    const { state, aws, desired } = step;
    if (!isIdentified(state.type, desired)) return undefined;
    if (state.observes) return this.observe(step, state.observes);
    const read = this.started.get(step) ?? state.type.read(this.accounts.snapshot(aws), desired);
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
