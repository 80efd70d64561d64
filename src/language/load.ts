import { dirname } from "node:path";
import { type Declaration, declarationsIn } from "./declarations.ts";
import { filesOf, identityOf, isFolder, isTemplate, readSource, type Workplace } from "./files.ts";
import { findIncluded, includesIn } from "./includes.ts";
import { countMatches, LIMITS, TOO_MANY_STATES } from "./limits.ts";
import { type ParamSources, type Params, readParams, secretValuesOf, withParams } from "./params.ts";
import type { Location, Problems, Source } from "./problem.ts";
import { renderTemplate, withNones } from "./template.ts";
import type { Node } from "./tree.ts";
import { parseYaml } from "./yaml.ts";

export interface LoadOptions extends Workplace, ParamSources {}

/** Finds states in text that is not parsed yet, in Salt's form too. */
const STATE_KEY = /(\.present|\.absent|exec\.run)["']?:|- (present|absent)\r?\n/;

/** The states in files, folders, globs or `-`, and in what they include. Whatever is wrong goes to `problems`. */
export async function loadDeclarations(
  paths: readonly string[],
  options: LoadOptions,
  problems: Problems,
): Promise<Declaration[]> {
  const earlierErrors = problems.errors.length;
  const params = await readParams(options, problems);
  // Every use of a param would only repeat that its file is unreadable.
  if (problems.errors.length > earlierErrors) return [];

  const loader = new Loader(options, params, problems);
  for (const name of options.paramFiles ?? []) await loader.skip(name);
  for (const path of paths) {
    const folder = (await isFolder(path, options.cwd)) ? path : undefined;
    for (const name of await filesOf(path, options.cwd, problems)) await loader.load(name, folder ?? dirname(name));
  }
  const secretParams = secretValuesOf(params);
  return loader.declarations().map((declaration) => ({ ...declaration, secretParams }));
}

class Loader {
  private readonly seen = new Set<string>();
  /** The names of the files whose includes are being followed, by identity, outermost first. */
  private readonly open = new Map<string, string>();
  private readonly loaded: Declaration[][] = [];
  private states = 0;

  constructor(
    private readonly place: Workplace,
    private readonly params: Params,
    private readonly problems: Problems,
  ) {}

  declarations(): Declaration[] {
    return this.states > LIMITS.states ? [] : this.loaded.flat();
  }

  async skip(name: string): Promise<void> {
    this.seen.add(await identityOf(name, this.place.cwd));
  }

  /** A file counts once, however often it is named or included. */
  async load(name: string, root: string, includedAt?: Location): Promise<void> {
    const identity = await identityOf(name, this.place.cwd);
    if (this.open.has(identity)) return this.reportCycle(identity, includedAt);
    if (this.seen.has(identity) || this.states > LIMITS.states) return;
    this.seen.add(identity);

    const documents = await this.documentsOf(name);
    const declarations = declarationsIn(documents, this.problems);
    if (!this.hasRoomFor(declarations.length, declarations[0]?.at)) return;
    this.states += declarations.length;

    this.open.set(identity, name);
    for (const item of includesIn(documents, this.problems)) {
      const included = await findIncluded(item, { cwd: this.place.cwd, from: name, root }, this.problems);
      if (included) await this.load(included, root, item.at);
    }
    this.open.delete(identity);
    this.loaded.push(declarations);
  }

  private async documentsOf(name: string): Promise<Node[]> {
    const written = await readSource(name, this.place, this.problems);
    const source = written && isTemplate(name) ? await renderTemplate(written, this.params, this.problems) : written;
    if (!source || !this.hasRoomFor(countMatches(source.text, STATE_KEY), startOf(source))) return [];
    const documents = parseYaml(source, this.problems);
    return withParams(source.rendered ? withNones(documents, this.problems) : documents, this.params, this.problems);
  }

  private hasRoomFor(states: number, at: Location | undefined): boolean {
    if (this.states + states <= LIMITS.states) return true;
    if (this.states <= LIMITS.states) this.problems.error(at, TOO_MANY_STATES);
    this.states += states;
    return false;
  }

  private reportCycle(identity: string, at: Location | undefined): void {
    const names = [...this.open.values()].slice([...this.open.keys()].indexOf(identity));
    const trail = [...names, names[0]].join(" -> ");
    this.problems.error(at, `These files include each other in a cycle: ${trail}. Remove one include.`);
  }
}

function startOf(source: Source): Location {
  return { source, offset: 0 };
}
