import { Template } from '@huggingface/jinja';
import { Tokenizer as Library } from '@huggingface/tokenizers';
import { TensorError, type FileProperty } from '../../index.js';
import { readJson, readSettings } from '../settings.js';
import type { ModelFolder } from '../sources/folder.js';
import type { Tokenizer } from './tokenizer.js';

export type { ChatMessage, EncoderInput, TextStream, Tokenizer } from './tokenizer.js';

function assemble(
  definition: object,
  template: unknown,
  named: Record<string, string>,
  maxTokens?: number,
): Tokenizer {
  const library = new Library(definition, {});
  const options = { skip_special_tokens: true, clean_up_tokenization_spaces: false };
  const decode = (ids: number[]) => (ids.length > 0 ? library.decode(ids, options) : '');
  const eos = library.token_to_id(named.eos_token);
  return {
    maxTokens,
    stopTokens: eos === undefined ? [] : [eos],
    encode: (_, text) => library.encode(text).ids,
    encodeInput(_, first, second, most) {
      const wrap = (a: string[], b: string[] | null) => library.post_processor.post_process(a, b, true);
      const a = library.tokenize(first);
      const b = second === undefined ? null : library.tokenize(second);
      const room = most - wrap([], b && []).tokens.length;
      while (a.length + (b?.length ?? 0) > room) (b && b.length >= a.length ? b : a).pop();
      const { tokens, token_type_ids } = wrap(a, b);
      const ids = tokens.map((token: string) => library.token_to_id(token) ?? library.model.unk_token_id);
      return { ids, types: token_type_ids };
    },
    encodeChat(op, messages, variables) {
      if (typeof template !== 'string')
        throw new TensorError('ARGUMENT', `${op}: the model has no chat template`);
      const text = new Template(template).render({
        ...named,
        add_generation_prompt: true,
        ...variables,
        messages,
      });
      return library.encode(text, { add_special_tokens: false }).ids;
    },
    stream() {
      let held: number[] = [];
      const end = () => decode(held.splice(0));
      return {
        push(id) {
          held = [...held, id];
          return decode(held).endsWith('\ufffd') ? '' : end();
        },
        end,
      };
    },
  };
}

export async function readTokenizer(op: string, folder: ModelFolder): Promise<Tokenizer> {
  const definition = await readJson(op, folder, 'tokenizer.json');
  if (!definition) throw new TensorError('IO', `${op}: ${folder.label} has no tokenizer.json`);
  const config = await readSettings(op, folder, 'tokenizer_config.json');
  const name = (key: string) => Object(config.get(key)).content ?? config.get(key) ?? '';
  const length = config.number('model_max_length', 1e30);
  const template = (await folder.text('chat_template.jinja')) ?? config.get('chat_template');
  const named = { bos_token: name('bos_token'), eos_token: name('eos_token') };
  return assemble(definition, template, named, length < 1e9 ? length : undefined);
}

export function ggufTokenizer(
  op: string,
  label: string,
  properties: ReadonlyMap<string, FileProperty>,
): Tokenizer {
  const get = (key: string) => properties.get(`tokenizer.ggml.${key}`)?.value;
  if (get('model') !== 'gpt2')
    throw new TensorError('ARGUMENT', `${op}: ${label} has no byte-level vocabulary`);
  const tokens = get('tokens') as string[];
  const types = get('token_type') as Int32Array;
  const bytes = { type: 'ByteLevel' };
  const definition = {
    added_tokens: tokens.flatMap((content, id) => (types[id] === 3 ? [{ id, content, special: true }] : [])),
    normalizer: null,
    pre_tokenizer: { type: 'Sequence', pretokenizers: [{ type: 'Digits', individual_digits: true }, bytes] },
    model: {
      type: 'BPE',
      vocab: Object.fromEntries(tokens.map((token, id) => [token, id])),
      merges: get('merges'),
    },
    post_processor: null,
    decoder: bytes,
  };
  const named = {
    bos_token: tokens[get('bos_token_id') as number],
    eos_token: tokens[get('eos_token_id') as number],
  };
  return assemble(definition, properties.get('tokenizer.chat_template')?.value, named);
}
