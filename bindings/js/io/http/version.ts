/** What a reply says of the file's version. */
export interface Validators {
  /** How the body was compressed. A compressed copy may have a tag and a date of its own. */
  readonly coding: string;
  readonly tag: string | null;
  readonly modified: string | null;
}

/** A page sees another origin's Last-Modified, but its ETag and Content-Encoding only if they are exposed. */
export function validatorsOf({ headers, type }: Response, { isRange = false } = {}): Validators {
  return {
    // With Range, fetch asks for no compression.
    coding: headers.get('Content-Encoding') ?? (type === 'cors' && !isRange ? 'hidden' : 'identity'),
    tag: headers.get('ETag'),
    modified: headers.get('Last-Modified'),
  };
}

function differ(a: Validators, b: Validators): boolean {
  const bare = (tag: string): string => tag.replace(/^W\//, '');
  if (a.tag && b.tag) {
    if (bare(a.tag) !== bare(b.tag)) return true;
    // A strong tag speaks for the bytes, whatever dates two copies of them have.
    if (a.tag === bare(b.tag)) return false;
  }
  return a.modified !== null && b.modified !== null && a.modified !== b.modified;
}

/** The version of a file that is being read, as its replies so far have described it. */
export class Version {
  readonly #byCoding = new Map<string, Validators>();

  /** The tag of the first reply, or else its date. */
  get stamp(): string | undefined {
    const [first] = this.#byCoding.values();
    return first?.tag ?? first?.modified ?? undefined;
  }

  /** Whether a reply is at odds only with those in another coding, so that one in theirs would tell more. */
  isInDoubt(given: Validators): boolean {
    const known = this.#byCoding;
    return !known.has(given.coding) && [...known.values()].some((other) => differ(other, given));
  }

  /** Whether a reply is of this version. If so, what it adds is noted. */
  admit(given: Validators): boolean {
    const { coding, tag, modified } = this.#byCoding.get(given.coding) ?? given;
    const known = { coding, tag: tag ?? given.tag, modified: modified ?? given.modified };
    if (differ(known, given) || this.isInDoubt(given)) return false;
    this.#byCoding.set(coding, known);
    return true;
  }
}
