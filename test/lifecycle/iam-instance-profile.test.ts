import { roleFor } from "../support/stacks.ts";
import { lifecycle, site } from "./suite.ts";

const [nodes, spare] = [site.name("nodes"), site.name("spare")];

lifecycle({
  type: "aws.iam.instance_profile",
  given: { ...roleFor(nodes, "ec2.amazonaws.com"), ...roleFor(spare, "ec2.amazonaws.com") },
  args: { roles: [{ RoleName: nodes }], path: "/batch/", tags: { team: "data", stage: "test" } },
  updates: {
    "its role": { args: { roles: [spare] }, writes: ["RemoveRoleFromInstanceProfile", "AddRoleToInstanceProfile"] },
    "a removed role": { args: { roles: [] }, writes: ["RemoveRoleFromInstanceProfile"] },
    "its tags": { args: { tags: { team: "ml" } }, writes: ["UntagInstanceProfile", "TagInstanceProfile"] },
  },
  replacements: { "another path": { path: "/other/" } },
  drift: (world, { name }) => world.iam.removeRoleFromInstanceProfile({ InstanceProfileName: name, RoleName: nodes }),
});
