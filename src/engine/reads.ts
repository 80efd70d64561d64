import type { Aws } from "../aws/aws.ts";
import type { Lookup } from "../resources/contract.ts";
import type { Doc } from "../schema/value.ts";
import type { Accounts } from "./account.ts";
import { decide } from "./review.ts";
import { addressKey, isIdentified } from "./state.ts";
import { keyOfStep, plannedOutputs, type Step } from "./step.ts";

/** A plan's reads. One waits for the states that its own refers to only if the resource's name comes from them. */
export class Reads {
  private readonly started = new Map<Step, Promise<Doc | undefined>>();
  private readonly byAddress = new Map<string, Step>();

  constructor(
    steps: readonly Step[],
    private readonly accounts: Accounts,
  ) {
    for (const step of steps.filter(({ state }) => isIdentified(state.type, state.draft))) {
      this.byAddress.set(keyOfStep(step), step);
      // Its failure is reported when the step's turn comes, if it comes.
      this.of(step).catch(() => {});
    }
  }

  /** Undefined too while the resource's name is unknown. */
  async of(step: Step): Promise<Doc | undefined> {
    const { state, aws, desired } = step;
    if (!isIdentified(state.type, desired)) return undefined;
    const read = this.started.get(step) ?? state.type.read(this.accounts.snapshot(aws), desired);
    this.started.set(step, read);
    return read;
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
