import { Failure, messageOf } from "../../failure.ts";
import type { Doc } from "../../schema/value.ts";
import { actionFor, type Decision } from "../compare/decide.ts";
import { isOriginal, STAND_IN_PATH, standInOf, standInSpec, undisturbed } from "../plan/stand-in.ts";
import { explainCondition, type Step } from "../step.ts";
import { Convergence } from "./converge.ts";
import type { Worksite } from "./operation.ts";

/**
 * Replaces a resource under its own name with no gap in service: a stand-in with the new settings serves while the
 * resource is deleted and created again. It may be cut short after any write, and goes on from whatever it finds.
 */
export class Crossing {
  private standIn: Convergence | undefined;

  constructor(
    private readonly step: Step,
    private readonly main: Convergence,
    private readonly site: Worksite,
  ) {}

  async run(): Promise<void> {
    const { action, live, target, changes } = this.step.decision;
    const leftOver = standInOf(this.step);
    if (leftOver) {
      this.standIn = this.convergenceOn(leftOver);
      await this.standIn.lookAgain();
    }

    if (!target) {
      await this.main.remove();
    } else if (action === "replace") {
      if (live) await this.vacate(live, target);
      await this.main.create(target);
    } else {
      const own = changes.filter(({ path }) => path !== STAND_IN_PATH);
      await this.main.update({ action: actionFor(own), live, target, changes: own }, target);
    }

    if (target && this.standIn?.live) {
      this.requireHealthy(this.main, `'${this.standIn.live.name}' serves in its place`);
      await this.handOver(this.standIn, this.main);
    }
    await this.standIn?.remove();
  }

  /** Gets a healthy stand-in serving, and then deletes the resource. */
  private async vacate(live: Doc, target: Doc): Promise<void> {
    const { type } = this.step.state;
    const earlier = this.standIn?.live;
    // A successor that came up broken never served, and the stand-in still does.
    if (earlier && !isOriginal(type, live, earlier) && this.troubleOf(this.main)) return this.main.makeWay();

    const original = earlier && isOriginal(type, live, earlier) ? { ...live, ...undisturbed(type, earlier) } : live;
    const spec = standInSpec(type, target, original);
    const standIn = this.convergenceOn(spec);
    standIn.live = earlier;
    this.standIn = standIn;
    if (earlier) {
      const decision = this.decisionFor(spec, earlier);
      if (decision.action !== "replace") await standIn.update(decision, spec);
      if (decision.action === "replace" || this.troubleOf(standIn)) await this.retreat(standIn, live, earlier);
    }
    if (!standIn.live) await standIn.create(spec);

    const trouble = this.troubleOf(standIn);
    if (trouble) {
      const leftover = await standIn.remove().then(
        () => "",
        (error: unknown) => ` '${spec.name}' is left over. ${messageOf(error)}`,
      );
      throw new Failure(
        `The new settings came up ${trouble}. '${live.name}' is untouched and still serving.${leftover}`,
      );
    }
    await this.handOver(this.main, standIn);
    await this.main.makeWay();
  }

  /** Puts the resource back in service, and removes a stand-in that does not fit the files any more. */
  private async retreat(standIn: Convergence, live: Doc, earlier: Doc): Promise<void> {
    const { type } = this.step.state;
    const restored = { name: live.name, ...(isOriginal(type, live, earlier) && undisturbed(type, earlier)) };
    await this.main.update(this.decisionFor(restored, live), restored);
    await this.handOver(standIn, this.main);
    await standIn.remove();
  }

  private async handOver({ live: from }: Convergence, { live: to }: Convergence): Promise<void> {
    const { users } = this.step.state.type.bridge ?? {};
    if (users && from && to) await this.main.perform("update", (operation) => users.move(operation, from, to));
  }

  private convergenceOn(desired: Doc): Convergence {
    return new Convergence({ ...this.step, desired, decision: this.decisionFor(desired, undefined) }, this.site);
  }

  private decisionFor(desired: Doc, live: Doc | undefined): Decision {
    const { type, keywords } = this.step.state;
    return type.present(desired, live, { ...keywords, ignoreChanges: [], defaultTags: {}, recreate: undefined });
  }

  private troubleOf({ live }: Convergence): string | undefined {
    const condition = live && this.step.state.type.condition?.(live);
    return condition && condition.kind !== "ready" ? explainCondition(condition).replace(/\.$/, "") : undefined;
  }

  private requireHealthy(resource: Convergence, meanwhile: string): void {
    const trouble = this.troubleOf(resource);
    if (trouble)
      throw new Failure(`'${resource.live?.name}' is ${trouble}. ${meanwhile}. Mend the cause and run again.`);
  }
}
