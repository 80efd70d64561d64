/** Just what a reader of the command line's JSON gets, and nothing that is shared with the engine. */
export function asJson<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data));
}
