// From the states of a text's tokens to one vector, as sentence-transformers' Pooling does.
import { arange, type Tensor } from '../../index.js';
import type { Settings } from '../settings.js';

/** `skipped` counts the tokens of a prompt that came before these states. */
export type Pool = (states: Tensor, skipped: number) => Tensor;

export interface Pooling {
  /** Their results are joined. */
  readonly modes: readonly Pool[];
  readonly includesPrompt: boolean;
}

/** Each mode, with the flag that older folders choose it by. They are joined in this order there. */
const MODES: Readonly<Record<string, readonly [flag: string, pool: Pool]>> = {
  cls: ['cls_token', (states) => states.get(0)],
  max: ['max_tokens', (states) => states.max(0)],
  mean: ['mean_tokens', (states) => states.mean(0)],
  mean_sqrt_len_tokens: ['mean_sqrt_len_tokens', (states) => states.sum(0).div(Math.sqrt(states.shape[0]))],
  weightedmean: [
    'weightedmean_tokens',
    (states, skipped) => {
      const weights = arange(skipped + 1, skipped + 1 + states.shape[0]);
      return weights.div(weights.sum()).matmul(states);
    },
  ],
  lasttoken: ['lasttoken', (states) => states.get(-1)],
};

export function poolingBy(mode: string): Pooling {
  return { modes: [MODES[mode][1]], includesPrompt: true };
}

export function readPooling(settings: Settings): Pooling {
  const flagged = Object.keys(MODES).filter((mode) => settings.flag(`pooling_mode_${MODES[mode][0]}`, false));
  const names = [settings.get('pooling_mode') ?? flagged].flat() as string[];
  const modes = (names.length > 0 ? names : ['mean']).map((name) => {
    if (Object.hasOwn(MODES, name)) return MODES[name][1];
    throw settings.unsupported('pooling_mode', `the choices are ${Object.keys(MODES).join(', ')}`);
  });
  return { modes, includesPrompt: settings.flag('include_prompt', true) };
}

/** By the codes of llama.cpp. Its 0 is no pooling, and gets what a plain folder does. */
export function llamaCppPooling(config: Settings): Pooling {
  const key = 'bert.pooling_type';
  const mode = ['mean', 'mean', 'cls', 'lasttoken'][config.number(key, 0)];
  if (mode) return poolingBy(mode);
  throw config.unsupported(key, 'for a reranker, load its transformers folder with loadReranker');
}
