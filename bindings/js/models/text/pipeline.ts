// Runs a definition in @huggingface/tokenizers. The library's types do not resolve under `nodenext`, so this file
// declares the parts that it uses. The version is bundled, and the tests fail if an upgrade moves them.
import { Tokenizer as Library } from '@huggingface/tokenizers';
import { TensorError } from '../../index.js';
import { charsmapNormalizer } from './charsmap.js';
import type { Definition, Step, Vocabulary } from './definition.js';
import { literal, replace } from './steps.js';

interface LibraryModel {
  tokenize(word: string): string[];
}

interface LibraryDecoder {
  decode(tokens: string[]): string;
  /** Of `ByteLevel`: the byte that each character stands for. */
  readonly byte_decoder: Readonly<Record<string, string | undefined>>;
}

interface LibraryTokenizer {
  readonly decoder: LibraryDecoder;
  readonly normalizer: { readonly normalizers: { normalize(text: string): string }[] };
  readonly model: LibraryModel;
  encode(text: string): { ids: number[] };
}

// A cut changes only the tokens near it: those of one word, or of an added token that it broke.
const TOKENS_NEAR_A_CUT = 256;
const CHARACTERS_PER_TOKEN = 6;
// Unigram takes about a kilobyte for each character of a word.
const MAX_UNIGRAM_WORD = 250_000;

function build(parts: object): LibraryTokenizer {
  const steps = { normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null };
  return new Library({ added_tokens: [], model: { vocab: {} }, ...steps, ...parts }, {}) as LibraryTokenizer;
}

export function libraryDecoder(decoder: Step): LibraryDecoder {
  return build({ decoder }).decoder;
}

/** Stands for the library's trie, which takes 100 MB for a vocabulary of 250,000. */
function prefixSearch(ids: Vocabulary['ids']) {
  let longest = 0;
  for (const token of ids.keys()) longest = Math.max(longest, token.length);
  return {
    common_prefix_search(characters: readonly string[], start: number): string[] {
      const found = [];
      const end = Math.min(characters.length, start + longest);
      for (let i = start, prefix = ''; i < end; i++) {
        prefix += characters[i];
        if (ids.has(prefix)) found.push(prefix);
      }
      return found;
    },
  };
}

/** The library copies the tables that it is given, and keeps both. So it gets empty ones, and then ours. */
function emptyModel({ model, scores }: Vocabulary): Step {
  if (!scores) return { ...model, vocab: {}, merges: [] };
  // It scores an unknown character by the lowest score.
  return { ...model, vocab: [['', scores.reduce((a, b) => Math.min(a, b))]], unk_id: 0 };
}

function fillModel(target: LibraryModel, { model, ids, ranks, scores }: Vocabulary): void {
  const unknown = model.unk_id ?? ids.get(model.unk_token as string);
  Object.assign(target, { tokens_to_ids: ids, bpe_ranks: ranks, unk_token_id: unknown });
  if (!scores) return;
  // On a long word, its own `encode` overflows the stack, and joins unknown characters in quadratic time.
  const encode = (words: string[]) =>
    words.flatMap((word) => {
      if (word.length > MAX_UNIGRAM_WORD) throw new RangeError(`a word has ${word.length} characters`);
      return target
        .tokenize(word)
        .filter((piece, i, all) => i === 0 || ids.has(piece) || ids.has(all[i - 1]));
    });
  Object.assign(target, { scores, trie: prefixSearch(ids), encode, fuse_unk: false });
}

/** A BPE with no token for unknown characters drops them, and must do so before it merges their neighbours. */
function dropUnknown({ model, ids }: Vocabulary): Step[] {
  if (model.type !== 'BPE' || model.unk_token || model.byte_fallback) return [];
  let alphabet = '';
  for (const token of ids.keys()) if (token.length <= 2 && [...token].length === 1) alphabet += token;
  return [replace(`[^${literal(alphabet)}]`, '')];
}

function withoutSpacesBefore(text: string, token: string): string {
  const parts = text.split(token);
  return parts.map((part, i) => (i < parts.length - 1 ? part.trimEnd() : part)).join(token);
}

/** Turns text into ids, with no tokens around them. */
export class Pipeline {
  readonly #library: LibraryTokenizer;
  readonly #doublesFirstSpace: boolean;
  readonly #spaceTakers: readonly string[];

  constructor({ vocabulary, added, normalizers, preTokenizers, doublesFirstSpace = false }: Definition) {
    this.#library = build({
      added_tokens: added,
      normalizer: { type: 'Sequence', normalizers },
      pre_tokenizer: { type: 'Sequence', pretokenizers: [...preTokenizers, ...dropUnknown(vocabulary)] },
      model: emptyModel(vocabulary),
    });
    this.#doublesFirstSpace = doublesFirstSpace;
    this.#spaceTakers = added.filter(({ lstrip }) => lstrip).map(({ content }) => content);
    fillModel(this.#library.model, vocabulary);
    normalizers.forEach(({ type, precompiled_charsmap: table }, i) => {
      if (type === 'Precompiled')
        this.#library.normalizer.normalizers[i].normalize = charsmapNormalizer(table as string);
    });
  }

  /** The first `count` ids of a text, for which it reads little more of the text than they cover. */
  encode(op: string, text: string, count = Infinity): number[] {
    const enough = count + TOKENS_NEAR_A_CUT;
    // Such a token takes all the spaces before it, so a cut must not part them.
    const whole = this.#spaceTakers.reduce(withoutSpacesBefore, text);
    for (let length = enough * CHARACTERS_PER_TOKEN; length < whole.length; length *= 4) {
      const ids = this.#encodeAll(op, whole.slice(0, length));
      if (ids.length >= enough) return ids.slice(0, count);
    }
    return this.#encodeAll(op, text).slice(0, count);
  }

  #encodeAll(op: string, text: string): number[] {
    const space = this.#doublesFirstSpace && /^[ ▁]/.test(text) ? ' ' : '';
    try {
      // Half of a surrogate pair becomes what it would be in UTF-8.
      return this.#library.encode(space + text.replace(/\p{Cs}/gu, '\ufffd')).ids;
    } catch (cause) {
      // A pattern overflows the engine's stack on a word of millions of characters. Firefox has its own name for that.
      if (!['RangeError', 'InternalError'].includes((cause as Error).name)) throw cause;
      throw new TensorError('ARGUMENT', `${op}: the text has a word that is too long to tokenize`, { cause });
    }
  }
}
