// The encoder of BERT (Devlin et al., 2018) and its relatives. Weights stay narrow; activations are float32.
import { arange, attention, concat, scope, type Tensor, tensor } from '../../index.js';
import { type Call, type Steps, throughLayers } from '../call.js';
import type { Checkpoint, Matrix, Slot } from '../files/checkpoint.js';
import { dense, layerNorm, lookUp, splitHeads, type Transform } from '../layers.js';
import type { EncoderInput } from '../text/index.js';
import type { EncoderConfig, LayerPart } from './families.js';

type Layer = Readonly<Record<LayerPart, Transform>>;

type InputAt = (index: number) => EncoderInput;

/** Is given, in a scope, the final states `[tokens, width]` of each input of a batch, and the index of the first. */
type UseStates = (states: Tensor[], first: number) => void;

/** The heads of the tasks that an encoder is trained on, and buffers that old versions of transformers saved. */
const SPARE_WEIGHTS =
  /^(cls|lm_head|(pre_)?classifier|qa_outputs|vocab_\w+|(\w+\.)?pooler)\.|\.(position|token_type)_ids$/;

/** Enough rows for the products to run at full speed, and few enough for their results to stay in the cache. */
const TOKENS_PER_BATCH = 256;

/** MPNet's 16 ranges of distance in each direction: one for each below 8, and then two for each doubling. */
const RANGE_STARTS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91];

export class Encoder {
  readonly #prefix: string;
  readonly #words: Slot<Matrix>;
  readonly #positions: Slot;
  readonly #segments: Slot | undefined;
  readonly #distances: Slot | undefined;
  readonly #firstNorm: Transform;
  readonly #layers: Layer[] = [];

  constructor(
    readonly config: EncoderConfig,
    checkpoint: Checkpoint,
  ) {
    const { names, width, innerWidth, eps } = config;
    const prefix = checkpoint.has(`${names.prefix}${names.words}.weight`) ? names.prefix : '';
    const weightOf = (name: string) => `${prefix}${name}.weight`;
    const tableOf = (name: string) => [weightOf(name), [checkpoint.rowsOf(weightOf(name)), width]] as const;
    this.#prefix = prefix;
    this.#words = checkpoint.matrix(...tableOf(names.words));
    this.#positions = checkpoint.floats(weightOf(names.positions), [config.positions, width]);
    if (names.segments) this.#segments = checkpoint.floats(...tableOf(names.segments));
    if (names.distances) {
      this.#distances = checkpoint.floats(weightOf(names.distances), [2 * RANGE_STARTS.length, config.heads]);
    }
    this.#firstNorm = layerNorm(checkpoint, prefix + names.firstNorm, width, eps);
    for (let index = 0; index < config.layers; index++) {
      const nameOf = (part: LayerPart) => `${prefix}${names.layers}.${index}.${names[part]}`;
      const square = (part: LayerPart) => dense(checkpoint, nameOf(part), [width, width]);
      this.#layers.push({
        query: square('query'),
        key: square('key'),
        value: square('value'),
        merge: square('merge'),
        attentionNorm: layerNorm(checkpoint, nameOf('attentionNorm'), width, eps),
        up: dense(checkpoint, nameOf('up'), [innerWidth, width]),
        down: dense(checkpoint, nameOf('down'), [width, innerWidth]),
        outputNorm: layerNorm(checkpoint, nameOf('outputNorm'), width, eps),
      });
    }
    checkpoint.refuseUnused(SPARE_WEIGHTS);
  }

  /** A cross-encoder's head, from first tokens' states `[n, width]` to scores `[n, 1]`. */
  classifier(checkpoint: Checkpoint): Transform {
    const { names, width } = this.config;
    const [hiddenName, activation, outputName] = names.classifier!;
    const hidden = dense(checkpoint, hiddenName.replace(/^\./, this.#prefix), [width, width], {
      precise: true,
    });
    const output = dense(checkpoint, outputName, [1, width], { precise: true });
    return (x) => output(activation(hidden(x)));
  }

  /** Reads any number of inputs, a batch at a time. */
  async read(call: Call, count: number, inputAt: InputAt, use: UseStates): Promise<void> {
    let first = 0;
    do {
      first += await call.run(this.#readBatch(first, count, inputAt, use));
      call.report(first, count);
    } while (first < count);
  }

  /** Gives how many inputs it took. */
  *#readBatch(first: number, count: number, inputAt: InputAt, use: UseStates): Steps<number> {
    const batch: EncoderInput[] = [];
    for (let tokens = 0; tokens < TOKENS_PER_BATCH && first + batch.length < count; yield) {
      batch.push(inputAt(first + batch.length));
      tokens += Math.max(1, batch.at(-1)!.ids.length);
    }
    if (batch.length === 0) return 0;
    // The inputs lie end to end, so none is padded. Only attention must tell them apart.
    const lengths = batch.map(({ ids }) => ids.length);
    using bias = this.#distances && scope(() => this.#distanceBias(Math.max(...lengths)));
    using states = yield* throughLayers(
      () => this.#embed(batch),
      this.#layers,
      (x, layer) => {
        const attended = layer.attentionNorm(x.add(this.#selfAttention(layer, x, lengths, bias)));
        return layer.outputNorm(attended.add(layer.down(this.config.activation(layer.up(attended)))));
      },
    );
    scope(() => use(states.split(lengths), first));
    return batch.length;
  }

  #embed(batch: readonly EncoderInput[]): Tensor {
    const { paddingId } = this.config;
    const positions = batch.flatMap(({ ids }) => {
      let last = paddingId ?? -1;
      return ids.map((id) => (id === paddingId ? id : ++last));
    });
    const ids = batch.flatMap((input) => input.ids);
    let sum = lookUp(this.#words, ids);
    const segments = this.#segments?.value;
    if (segments) {
      sum = sum.add(
        segments.shape[0] === 1
          ? segments
          : segments.take(
              batch.flatMap(({ types }) => types),
              0,
            ),
      );
    }
    return this.#firstNorm(sum.add(this.#positions.value.take(positions, 0)));
  }

  /** `[heads, queries, keys]`. */
  #distanceBias(length: number): Tensor {
    const places = arange(0, length);
    const ahead = places.sub(places.expandDims(1));
    const range = ahead
      .abs()
      .expandDims(-1)
      .greaterEqual(tensor(RANGE_STARTS.slice(1), { dtype: 'int32' }))
      .sum(-1);
    const row = range.add(ahead.greater(0).mul(RANGE_STARTS.length));
    return this.#distances!.value.transpose().take(row, 1);
  }

  #selfAttention(layer: Layer, x: Tensor, lengths: readonly number[], bias: Tensor | undefined): Tensor {
    const size = this.config.width / this.config.heads;
    const [queries, keys, values] = [layer.query, layer.key, layer.value].map((project) =>
      splitHeads(project(x), x.shape[0], size).split(lengths, 2),
    );
    const contexts = lengths.map((length, index) => {
      const options = { bias: bias?.narrow(1, 0, length).narrow(2, 0, length) };
      return attention(queries[index], keys[index], values[index], options).swapAxes(1, 2);
    });
    return layer.merge(concat(contexts, 1).reshape(x.shape));
  }
}
