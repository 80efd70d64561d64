interface Page {
  nextToken?: string;
  Marker?: string;
}

/** The items of every page. Only the lack of a token ends a listing: a page may be short or even empty. */
export async function allPages<Reply extends Page, Item>(
  fetchPage: (token: string | undefined) => Promise<Reply>,
  itemsOf: (reply: Reply) => readonly Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  let token: string | undefined;
  do {
    const reply = await fetchPage(token);
    items.push(...(itemsOf(reply) ?? []));
    token = reply.nextToken ?? reply.Marker;
  } while (token);
  return items;
}

/** Fetches the details of each listed item side by side, leaving out those that have vanished meanwhile. */
export async function fetchEach<Key, Item>(
  keys: readonly Key[],
  fetchOne: (key: Key) => Promise<Item | readonly Item[] | undefined>,
): Promise<Item[]> {
  const replies: (Item | readonly Item[] | undefined)[] = await Promise.all(keys.map(fetchOne));
  return replies.flatMap((reply) => reply ?? []);
}
