import { type Aws, snapshotOf } from "../../aws/aws.ts";
import type { Account, Definition, Outcome } from "../../resources/contract.ts";
import { type Doc, groupBy } from "../../schema/value.ts";
import { addressKey, isIdentified } from "../state.ts";
import type { Step } from "../step.ts";
import { ownKeys } from "./order.ts";

/** What a plan has read, and what its steps will make of it, in every account and region of the run. */
export class Accounts {
  private readonly snapshots = new Map<Aws, Aws>();
  private byAddress = new Map<string, Step[]>();
  private byType = new Map<string, Step[]>();

  snapshot(aws: Aws): Aws {
    const snapshot = this.snapshots.get(aws) ?? snapshotOf(aws);
    this.snapshots.set(aws, snapshot);
    return snapshot;
  }

  index(steps: readonly Step[]): void {
    const planned = steps.filter((step) => !step.unplannedFor && isIdentified(step.state.type, step.desired));
    this.byAddress = groupBy(planned, ownKeys);
    this.byType = groupBy(planned, ({ state }) => [state.type.type]);
  }

  /** The view from one account and region. */
  seenFrom(connection: Aws): Account {
    const aws = this.snapshot(connection);
    const planned = <Spec extends Doc>(type: Definition<Spec>): Outcome<Spec>[] =>
      (this.byType.get(type.type) ?? [])
        .filter((step) => keyOf(step.aws, type, step.desired) === keyOf(aws, type, step.desired))
        .flatMap((step) => outcomeOf(type, step) ?? []);
    const stepAt = (type: Definition, spec: Doc): Step | undefined =>
      this.byAddress.get(keyOf(aws, type, spec))?.at(-1);
    return {
      aws,
      planned,
      declares: (type, identity) => stepAt(type, identity) !== undefined,
      including: (type, live) => [...planned(type), ...live.filter((spec) => !stepAt(type, spec)).map(untouched)],
      find: async (type, identity) => {
        const step = stepAt(type, identity);
        return (step && outcomeOf(type, step)) ?? untouched(await type.read(aws, identity));
      },
    };
  }
}

function keyOf(aws: Aws, type: Definition, spec: Doc): string {
  return addressKey(aws, type.address(spec));
}

function untouched<Spec>(live: Spec | undefined): Outcome<Spec> {
  return { live, target: live, action: "none" };
}

function outcomeOf<Spec extends Doc>(
  type: Definition<Spec>,
  { state, decision, desired }: Step,
): Outcome<Spec> | undefined {
  const outcome: Outcome<Doc> = { ...decision, desired };
  // A step's specs are of its own type.
  const isOfType = (_: Outcome<Doc>): _ is Outcome<Spec> => state.type.type === type.type;
  return isOfType(outcome) ? outcome : undefined;
}
