import { Failure } from "../failure.ts";

export interface Source {
  /** The path as the user would type it. */
  name: string;
  text: string;
}

export interface Location {
  source: Source;
  offset: number;
}

export interface Problem {
  severity: "error" | "warning";
  /** What is wrong, then what to do about it. */
  message: string;
  at?: Location;
}

/** Collects what is wrong with the input, so that one report can hold all of it. */
export class Problems {
  readonly all: Problem[] = [];

  error(at: Location | undefined, message: string): undefined {
    this.all.push({ severity: "error", message, at });
  }

  warning(at: Location | undefined, message: string): void {
    this.all.push({ severity: "warning", message, at });
  }

  get errors(): Problem[] {
    return this.all.filter((problem) => problem.severity === "error");
  }

  throwIfErrors(): void {
    if (this.errors.length > 0) throw new InputError(this.all);
  }
}

export class InputError extends Failure {
  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(formatProblem).join("\n"));
  }
}

const lineStartsBySource = new WeakMap<Source, number[]>();

/** Both count from 1. */
export function positionOf({ source, offset }: Location): { line: number; column: number; lineText: string } {
  const starts = lineStartsBySource.get(source) ?? [
    0,
    ...[...source.text.matchAll(/\n/g)].map(({ index }) => index + 1),
  ];
  lineStartsBySource.set(source, starts);
  const index = starts.findLastIndex((start) => start <= offset);
  const start = starts[index] ?? 0;
  return {
    line: index + 1,
    column: offset - start + 1,
    lineText: source.text.slice(start, starts[index + 1]).trimEnd(),
  };
}

export function formatLocation(at: Location): string {
  const { line, column } = positionOf(at);
  return `${at.source.name}:${line}:${column}`;
}

export function formatProblem({ at, message }: Problem): string {
  return at ? `${formatLocation(at)}: ${message}` : message;
}
