import { Failure } from "../failure.ts";

/** Keeps the engine's objects out of a caller's reach, behind handles that only we can open. */
export class Handles<Handle extends object, Content> {
  private readonly contents = new WeakMap<object, Content>();

  constructor(private readonly refusal: string) {}

  wrap(content: Content, visible: Pick<Handle, keyof Handle & string>): Handle {
    this.contents.set(visible, content);
    // The mark that keeps handles apart exists only for the compiler.
    return Object.freeze(visible) as Handle;
  }

  open(handle: Handle): Content {
    const content = this.contents.get(handle);
    if (content === undefined) throw new Failure(this.refusal);
    return content;
  }
}
