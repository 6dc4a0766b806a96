// What a folder or a GGUF says about its tokenizer, in one form.

/** A normalizer, pre-tokenizer, model or decoder, in the form that tokenizer.json has. */
export interface Step {
  readonly type: string;
  readonly [option: string]: unknown;
}

/** A token that is found in the text before the text is split into words. */
export interface AddedToken {
  readonly id: number;
  readonly content: string;
  /** A special token adds no text to a reply. */
  readonly special: boolean;
  /** Whether it is sought after the normalizer has run. */
  readonly normalized: boolean;
  /** Whether it takes the spaces before it, and those after it. */
  readonly lstrip?: boolean;
  readonly rstrip?: boolean;
}

export interface Vocabulary {
  /** The algorithm and its options, without the tables below. */
  readonly model: Step;
  readonly ids: ReadonlyMap<string, number>;
  /** For BPE: each pair that merges, by its `pairKey`. The lowest rank merges first. */
  readonly ranks?: ReadonlyMap<string, number>;
  /** For Unigram: each token's score. */
  readonly scores?: Float64Array;
}

/** The order of the special tokens and the texts in a model's input, each with its segment. */
export type Frame = readonly (readonly [part: number | 'first' | 'second', segment: number])[];

export interface Frames {
  readonly single: Frame;
  readonly pair: Frame;
}

export interface Definition {
  readonly label: string;
  readonly vocabulary: Vocabulary;
  readonly added: readonly AddedToken[];
  /** Ids that only pad the vocabulary, and have no text. */
  readonly unused?: readonly number[];
  readonly normalizers: readonly Step[];
  readonly preTokenizers: readonly Step[];
  readonly decoders: readonly Step[];
  readonly frames: Frames;
  /** Whether a text that starts with a space gets another, as it does in SentencePiece itself. */
  readonly doublesFirstSpace?: boolean;
  /** Whether a long text loses its start rather than its end. */
  readonly cutsStart?: boolean;
  readonly maxTokens?: number;
  readonly stopTokens: readonly number[];
  /** The chat templates by name, and the tokens that they see, such as `bos_token`. */
  readonly templates: ReadonlyMap<string, string>;
  readonly named: Readonly<Record<string, string>>;
  /** A token that starts every chat, even if the template does not write it. */
  readonly chatStart?: number;
}

/** How the library looks a pair up. */
export function pairKey(left: string, right: string): string {
  return JSON.stringify([left, right]);
}

export function idsOf(tokens: readonly string[]): Map<string, number> {
  const ids = new Map<string, number>();
  tokens.forEach((token, id) => ids.set(token, id));
  return ids;
}

/** @param merges Pairs, or lines with a space between the two tokens. */
export function ranksOf(merges: readonly (string | readonly string[])[]): Map<string, number> {
  const ranks = new Map<string, number>();
  merges.forEach((merge, rank) => {
    const [left, right] = typeof merge === 'string' ? merge.split(' ') : merge;
    ranks.set(pairKey(left, right), rank);
  });
  return ranks;
}
