import { checkCount, checkFinite, refuse } from '../../core/checks.js';
import { type Tensor, where } from '../../index.js';

/** How the next token is chosen. With none of these, it is the likeliest. */
export interface SamplingOptions {
  /** Divides the logits before a draw. The default is 0, the likeliest token, or 1 with `topK`, `topP` or `minP`. */
  temperature?: number;
  /** Draws among only this many of the likeliest tokens. */
  topK?: number;
  /** Draws among only the likeliest tokens whose probabilities add up to this. */
  topP?: number;
  /** Draws among only the tokens that have this share of the likeliest one's probability. */
  minP?: number;
  /** Above 1, it makes each token of the prompt and the reply so far less likely. */
  repetitionPenalty?: number;
  /** An integer of 0 or more, which makes the draws repeatable. */
  seed?: number;
}

/** @internal */
export const SAMPLING_OPTIONS = ['temperature', 'topK', 'topP', 'minP', 'repetitionPenalty', 'seed'];

/**
 * Chooses the token after `tokens`. It runs in a scope, and may change the logits.
 * @internal
 */
export type Sampler = (logits: Tensor, tokens: readonly number[]) => number;

/** @internal */
export function sampler(op: string, options: SamplingOptions): Sampler {
  const { topK, topP, minP, repetitionPenalty = 1, seed } = options;
  const { temperature = (topK ?? topP ?? minP) === undefined ? 0 : 1 } = options;
  checkFinite(op, 'temperature', temperature, 0);
  if (topK !== undefined && checkCount(op, 'topK', topK) === 0) refuse(op, 'topK', '1 or more', topK);
  for (const [name, share] of Object.entries({ topP, minP })) {
    if (share !== undefined && checkFinite(op, name, share, 0) > 1) refuse(op, name, 'from 0 to 1', share);
  }
  if (checkFinite(op, 'repetitionPenalty', repetitionPenalty) <= 0) {
    refuse(op, 'repetitionPenalty', 'above 0', repetitionPenalty);
  }
  // Each draw has a seed of its own, and the ranges that two seeds give them do not overlap.
  let next = seed === undefined ? undefined : (checkCount(op, 'seed', seed) % 2 ** 32) * 2 ** 21;

  return (logits, tokens) => {
    if (repetitionPenalty !== 1) {
      const seen = logits.take(tokens, 0);
      logits.put(tokens, where(seen.less(0), seen.mul(repetitionPenalty), seen.div(repetitionPenalty)));
    }
    return Number(
      logits.sample({ temperature, topK, topP, minP, seed: next === undefined ? next : next++ }).item(),
    );
  };
}
