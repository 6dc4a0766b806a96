// Tokenizers and chat templates, from a transformers folder or a GGUF.
import { TensorError, type FileProperty } from '../../index.js';
import { quote } from '../../io/text.js';
import type { ModelFolder } from '../sources/folder.js';
import { ChatWriter } from './chat.js';
import type { Definition } from './definition.js';
import { folderDefinition } from './folder.js';
import { fillFrame } from './frames.js';
import { ggufDefinition } from './gguf.js';
import { Pipeline } from './pipeline.js';
import { LOWERCASE } from './steps.js';
import { streamMaker } from './stream.js';
import type { Tokenizer } from './tokenizer.js';

export type { ChatMessage, EncoderInput, TextStream, Tokenizer } from './tokenizer.js';

export interface TokenizerOptions {
  /** Comes before the tokenizer's own steps, but after its special tokens are found. */
  readonly lowersCase?: boolean;
}

export async function readTokenizer(
  op: string,
  folder: ModelFolder,
  { lowersCase }: TokenizerOptions = {},
): Promise<Tokenizer> {
  const definition = await folderDefinition(op, folder);
  const normalizers = [...(lowersCase ? LOWERCASE : []), ...definition.normalizers];
  return tokenizerOf(op, { ...definition, normalizers });
}

export function ggufTokenizer(
  op: string,
  label: string,
  properties: ReadonlyMap<string, FileProperty>,
): Tokenizer {
  return tokenizerOf(op, ggufDefinition(op, label, properties));
}

function pipelineOf(op: string, definition: Definition): Pipeline {
  try {
    return new Pipeline(definition);
  } catch (cause) {
    const reason = quote((cause as Error).message);
    throw new TensorError(
      'FORMAT',
      `${op}: the tokenizer of ${definition.label} cannot be built: ${reason}`,
      { cause },
    );
  }
}

/** How many tokens each of two texts keeps. The longer is cut first, and keeps the odd token if both are cut. */
function shareRoom(first: number, second: number, room: number): [number, number] {
  const half = Math.floor(room / 2);
  const kept = first > second ? room - Math.min(second, half) : Math.min(first, half);
  return [Math.min(first, kept), Math.min(second, room - Math.min(first, kept))];
}

function tokenizerOf(loader: string, definition: Definition): Tokenizer {
  const { frames, cutsStart, chatStart } = definition;
  const pipeline = pipelineOf(loader, definition);
  const chats = new ChatWriter(definition);
  let makeStream: Tokenizer['stream'] | undefined;

  const cut = (ids: number[], count: number) =>
    cutsStart ? ids.slice(ids.length - count) : ids.slice(0, count);

  /** Enough of two texts to fill the room, and to tell which is longer if that decides an odd token. */
  function encodePair(op: string, texts: string[], room: number): number[][] {
    for (let count = cutsStart ? Infinity : room + 1; ; count *= 4) {
      const pair = texts.map((text) => pipeline.encode(op, text, count));
      if (room % 2 === 0 || pair.some((ids) => ids.length < count)) return pair;
    }
  }

  return {
    maxTokens: definition.maxTokens,
    stopTokens: definition.stopTokens,

    encode: (op, text, limit = Infinity) =>
      fillFrame(frames.single, pipeline.encode(op, text, limit + 1)).ids,

    encodeInput(op, first, second, maxTokens) {
      const frame = second === undefined ? frames.single : frames.pair;
      const room = maxTokens - fillFrame(frame, []).ids.length;
      if (room < 0)
        throw new TensorError('ARGUMENT', `${op}: ${maxTokens} tokens do not hold even the special ones`);
      const [a, b] = encodePair(op, [first, second ?? ''], room);
      const [keptOfA, keptOfB] = shareRoom(a.length, b.length, room);
      return fillFrame(frame, cut(a, keptOfA), cut(b, keptOfB));
    },

    encodeChat(op, messages, variables, limit = Infinity) {
      const ids = pipeline.encode(op, chats.write(op, messages, variables), limit + 1);
      return chatStart === undefined || ids[0] === chatStart ? ids : [chatStart, ...ids];
    },

    stream: (prompt) => (makeStream ??= streamMaker(definition))(prompt),
  };
}
