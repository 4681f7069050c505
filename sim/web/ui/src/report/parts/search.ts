// What a table's search box finds.

/** A whole name stands between spaces or punctuation. A node's name may go on with its port. */
function wholeName(term: string): RegExp {
  const escaped = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(^|[\\s(])${escaped}($|[\\s,;:)])`);
}

/** Each term must be in some text: as a whole name if it is `exact` or in quotes, or else anywhere. */
export function matcherOf(query: string, exact: boolean): (texts: string[]) => boolean {
  const terms = [...query.toLowerCase().matchAll(/"([^"]+)"|[^\s"]+/g)].map(([term, quoted]) => {
    const whole = exact || quoted ? wholeName(quoted ?? term) : null;
    return (text: string) => whole?.test(text) ?? text.includes(term);
  });
  return (texts) => terms.every((isIn) => texts.some((text) => isIn(text.toLowerCase())));
}
