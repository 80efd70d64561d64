// A program that uses the installed package. scripts/check-package.sh compiles it, and run.js calls it.
import { type ApplyEvent, apply, defineType, describe, load, plan, ReconcileError, type Results } from "reconcile";

type Note = { name: string; text: string };

const notes = new Map<string, Note>();
const note = defineType<Note>({
  name: "aws.acme.note",
  arguments: { text: { kind: "string", required: true } },
  read: async (name) => notes.get(name),
  list: async () => [...notes.values()],
  create: async (resource) => notes.set(resource.name, resource),
  update: async (resource) => notes.set(resource.name, resource),
  delete: async ({ name }) => notes.delete(name),
});

const actions = (results: Results): string[] => Object.values(results).map(({ action }) => action);

export async function tryLibrary(endpointUrl: string): Promise<object> {
  const stack = await load(["roles.sls", "notes.yaml"], { params: { stage: "test" }, types: [note] });
  const events: ApplyEvent[] = [];
  return {
    applied: actions(await apply(stack, { endpointUrl, onEvent: (event) => events.push(event) })),
    finished: events.filter(({ kind }) => kind === "finished").length,
    planned: actions(await plan(stack, { endpointUrl })),
    described: (await describe({ endpointUrl, only: ["aws.acme.*"], types: [note] })).states,
    // @ts-expect-error Only `load` makes a stack.
    refused: await plan({ warnings: [] }).catch((error: unknown) => error instanceof ReconcileError),
  };
}
