import { expect } from "vitest";
import { straysOf } from "../support/strays.ts";
import { present } from "../support/world.ts";

const ATTEMPTS = 3;

/** Deletes all that has this run's prefix, except for the cluster named by `sparing` and its role. */
export async function sweep(world, { sparing }: { sparing?: string } = {}) {
  let left = await leftovers(world, sparing);
  let said = "";
  for (let attempt = 0; attempt < ATTEMPTS && left.length > 0; attempt++) {
    const guarded = left.filter(({ args }) => args.deletion_protection);
    if (guarded.length > 0) await world.apply(fileOf(guarded, { deletion_protection: false }));
    const run = await world.run("destroy", await world.write(fileOf(left, { force: true })), "--yes");
    said = run.stdout + run.stderr;
    left = await leftovers(world, sparing);
  }
  expect(
    left.map(({ type, id }) => `${type} ${id}`),
    `These are still in the account.\n${said}`,
  ).toEqual([]);
}

async function leftovers(world, sparing) {
  const exported = JSON.parse(await world.describe("--output", "json"));
  const resources = Object.entries(exported).flatMap(([id, state]) =>
    Object.entries(state).map(([key, args]) => ({ id, type: key.replace(/\.present$/, ""), args })),
  );
  const spared = sparing ? [sparing, `${sparing}-role`] : [];
  return resources.filter(({ args }) => !spared.includes(args.role_name ?? args.name) && !isCreatorsAccess(args));
}

/** EKS lets in whoever makes a cluster. That entry goes with the cluster. */
const isCreatorsAccess = ({ cluster_name, principal_arn }) =>
  principal_arn !== undefined && straysOf({ write: true, input: { cluster_name, principal_arn } }).length > 0;

const fileOf = (resources, edits) =>
  Object.assign({}, ...resources.map(({ type, id, args }) => present(type, id, { ...args, ...edits })));
