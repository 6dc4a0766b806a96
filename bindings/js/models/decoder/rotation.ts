// Rotary positions (Su et al., 2021), and the ways in which models stretch them over a longer context.
import { arange, type Tensor } from '../../index.js';
import type { Settings } from '../settings.js';

/** How a model slows some of its rotations. */
export interface Stretch {
  readonly factor: number;
  /** From the plain frequencies, the share of each that is left alone. The rest is divided by `factor`. */
  readonly kept?: (frequencies: Tensor) => Tensor;
  /** The length that it stretches the context to, where the settings may state only the one before. */
  readonly contextLength?: number;
  /** Multiplies both queries and keys. */
  readonly gain?: number;
}

export interface Rotation extends Stretch {
  readonly base: number;
  readonly size: number;
}

interface Yarn {
  readonly factor: number;
  readonly trainedLength: number;
  readonly fastTurns: number;
  readonly slowTurns: number;
  readonly truncates: boolean;
  readonly gain?: number;
}

const yarnGain = (factor: number, weight = 1) => (factor > 1 ? 1 + 0.1 * weight * Math.log(factor) : 1);

/** YaRN (Peng et al., 2023) leaves alone the pairs that turn often within the trained length. */
function yarn(base: number, size: number, settings: Yarn): Stretch {
  const { factor, trainedLength, fastTurns, slowTurns, truncates, gain = yarnGain(factor) } = settings;
  const pairThatTurns = (turns: number) =>
    (size * Math.log(trainedLength / (2 * Math.PI * turns))) / (2 * Math.log(base));
  const [fast, slow] = [pairThatTurns(fastTurns), pairThatTurns(slowTurns)];
  const low = Math.max(truncates ? Math.floor(fast) : fast, 0);
  const high = Math.min(truncates ? Math.ceil(slow) : slow, size - 1);
  const kept = () =>
    pairs(size)
      .sub(low)
      .div(high - low || 0.001)
      .clip(0, 1)
      .neg()
      .add(1);
  return { factor, kept, gain, contextLength: Math.floor(trainedLength * factor) };
}

function pairs(size: number): Tensor {
  return arange(0, size / 2).to('float64');
}

function factorOf(settings: Settings, key: string, otherwise?: number): number {
  const factor = settings.number(key, otherwise);
  if (factor > 0) return factor;
  throw settings.error('FORMAT', `has ${key} 0, which must be above 0`);
}

/** From config.json, as transformers 4 (`rope_scaling`) or 5 (`rope_parameters`) writes it. */
export function readRotation(config: Settings, size: number, contextLength: number): Rotation {
  const rope = config.section(config.has('rope_scaling') ? 'rope_scaling' : 'rope_parameters');
  for (const settings of [config, rope])
    settings.require({ partial_rotary_factor: 1, rope_interleaved: false });
  if (rope.has('full_attention')) throw rope.unsupported('full_attention');
  const base = factorOf(rope, 'rope_theta', config.number('rope_theta', 10000));
  const key = 'original_max_position_embeddings';
  const trainedLength = config.size(key, rope.size(key, contextLength));
  const stretches: Record<string, () => Stretch> = {
    default: () => ({ factor: 1 }),
    // It changes nothing within max_position_embeddings, which is the longest context that we allow.
    dynamic: () => ({ factor: 1 }),
    linear: () => ({ factor: factorOf(rope, 'factor') }),
    llama3() {
      const [slowTurns, fastTurns] = [rope.number('low_freq_factor'), rope.number('high_freq_factor')];
      const turnsOf = (frequencies: Tensor) => frequencies.mul(trainedLength / (2 * Math.PI));
      return {
        factor: factorOf(rope, 'factor'),
        kept: (frequencies) =>
          turnsOf(frequencies)
            .sub(slowTurns)
            .div(fastTurns - slowTurns)
            .clip(0, 1),
      };
    },
    yarn() {
      const factor = factorOf(rope, 'factor', contextLength / trainedLength);
      const [over, under] = [rope.number('mscale', 0), rope.number('mscale_all_dim', 0)];
      const gain = over && under ? yarnGain(factor, over) / yarnGain(factor, under) : yarnGain(factor);
      return yarn(base, size, {
        factor,
        trainedLength,
        fastTurns: rope.number('beta_fast', 0) || 32,
        slowTurns: rope.number('beta_slow', 0) || 1,
        truncates: rope.flag('truncate', true),
        gain: rope.number('attention_factor', gain),
      });
    },
  };
  return { base, size, ...rope.choice(rope.has('rope_type') ? 'rope_type' : 'type', stretches, 'default')() };
}

/** From a GGUF. Llama 3's stretch comes there as a weight, which `frequenciesOf` takes. */
export function llamaCppRotation(
  config: Settings,
  architecture: string,
  size: number,
  contextLength: number,
): Rotation {
  const key = (name: string) => `${architecture}.rope.${name}`;
  config.require({ [key('dimension_count')]: size, [key('scaling.attn_factor')]: 1 });
  for (const name of ['yarn_log_multiplier', 'yarn_ext_factor', 'yarn_attn_factor']) {
    if (config.has(key(`scaling.${name}`))) throw config.unsupported(key(`scaling.${name}`));
  }
  const base = factorOf(config, key('freq_base'), 10000);
  const factor = config.number(key('scaling.factor'), config.number(key('scale_linear'), 0)) || 1;
  const stretches: Record<string, () => Stretch> = {
    none: () => ({ factor: 1 }),
    linear: () => ({ factor }),
    yarn: () =>
      yarn(base, size, {
        factor,
        trainedLength: config.size(key('scaling.original_context_length'), contextLength),
        fastTurns: config.number(key('scaling.yarn_beta_fast'), 32),
        slowTurns: config.number(key('scaling.yarn_beta_slow'), 1),
        truncates: true,
      }),
  };
  return { base, size, ...config.choice(key('scaling.type'), stretches, 'linear')() };
}

/** The angle by which each pair turns from one position to the next. Call it in a scope. */
export function frequenciesOf({ base, size, factor, kept }: Rotation, divisors: Tensor | undefined): Tensor {
  const plain = pairs(size)
    .mul((-2 * Math.log(base)) / size)
    .exp();
  const slowed = plain.div(factor);
  const blended = kept ? slowed.add(plain.sub(slowed).mul(kept(plain))) : slowed;
  return divisors ? blended.div(divisors) : blended;
}
