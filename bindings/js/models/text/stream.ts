import type { Definition } from './definition.js';
import { libraryDecoder } from './pipeline.js';
import type { TextStream } from './tokenizer.js';

// Decoders treat a text's first token apart, so later ones are decoded behind this one.
const ANCHOR = 'a';

/** What a token adds to a text: characters, or bytes that may be only part of one. */
type Spelling = (token: string, isFirst: boolean) => string | Uint8Array;

function spellingOf({ decoders }: Definition): Spelling {
  if (decoders.length === 0) return (token, isFirst) => (isFirst ? token : ` ${token}`);
  if (decoders.some(({ type }) => type === 'ByteLevel')) {
    const { byte_decoder: bytesByCharacter } = libraryDecoder({ type: 'ByteLevel' });
    return (token) => {
      const bytes = Array.from(token, (character) => bytesByCharacter[character]);
      return bytes.includes(undefined) ? token : Uint8Array.from(bytes, Number);
    };
  }
  const decoder = libraryDecoder({ type: 'Sequence', decoders });
  const hasByteTokens = decoders.some(({ type }) => type === 'ByteFallback');
  return (token, isFirst) => {
    if (hasByteTokens && /^<0x[89A-F][\dA-F]>$/.test(token)) return Uint8Array.of(Number(token.slice(1, -1)));
    return isFirst ? decoder.decode([token]) : decoder.decode([ANCHOR, token]).slice(ANCHOR.length);
  };
}

/** The tokens that have text, by id. */
function visibleTokens({ vocabulary, added, unused = [] }: Definition): (string | undefined)[] {
  const tokens = new Array<string | undefined>(vocabulary.ids.size);
  for (const [token, id] of vocabulary.ids) tokens[id] = token;
  for (const { id, content, special } of added) tokens[id] = special ? undefined : content;
  for (const id of unused) tokens[id] = undefined;
  return tokens;
}

export function streamMaker(definition: Definition): (prompt: readonly number[]) => TextStream {
  const tokens = visibleTokens(definition);
  const spell = spellingOf(definition);
  return (prompt) => {
    const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
    let isFirst = prompt.every((id) => tokens[id] === undefined);
    return {
      push(id) {
        const token = tokens[id];
        if (token === undefined) return '';
        const piece = spell(token, isFirst);
        isFirst = false;
        return typeof piece === 'string' ? utf8.decode() + piece : utf8.decode(piece, { stream: true });
      },
      end: () => utf8.decode(),
    };
  };
}
