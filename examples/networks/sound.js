// From samples at any rate to the spectrogram that Whisper reads.
import * as ht from 'halftensor';

/** @typedef {import('halftensor').Tensor} Tensor */

/**
 * The names are those of preprocessor_config.json. `chunk_length` is in seconds.
 * @typedef {{ sampling_rate: number, chunk_length: number, n_fft: number, hop_length: number, feature_size: number }} Hearing
 */

/**
 * The mean of the channels, from `start` to `end`.
 * @param {Float32Array[]} channels
 * @param {number} start
 * @param {number} end
 */
export function mono(channels, start, end) {
  return ht.scope(() => ht.stack(channels.map((channel) => ht.tensor(channel.subarray(start, end)))).mean(0));
}

/**
 * Where to end a piece of a longer recording: at the quietest fifth of a second in its last third.
 * @param {Tensor} samples
 * @param {number} rate
 */
export function pauseIn(samples, rate) {
  const step = Math.ceil(rate / 100);
  const first = Math.floor((2 * samples.size) / 3);
  const quietest = ht.scope(() =>
    samples.slice(null, `${first}:`).square().avgPool1d(step).avgPool1d(20, { stride: 1 }).argMin().item(),
  );
  return first + (quietest + 10) * step;
}

/**
 * Changes the rate by cutting the spectrum, or padding it with zeros. Whole seconds make the ratio exact, and
 * one more keeps the two ends from ringing into each other.
 * @param {Tensor} samples
 * @param {number} from
 * @param {number} to
 */
export function resample(samples, from, to) {
  if (from === to) return samples.clone();
  const seconds = Math.ceil(samples.size / from) + 1;
  const shorter = seconds * Math.min(from, to);
  return ht.scope(() => {
    const spectrum = samples.rfft({ n: seconds * from });
    // At the lower rate, the highest frequency and its mirror image are one entry.
    const highest = spectrum.get(shorter >> 1);
    if (shorter % 2 === 0) highest.mul(to > from ? 0.5 : 2, { out: highest });
    return spectrum
      .irfft({ n: seconds * to })
      .narrow(0, 0, Math.ceil((samples.size * to) / from))
      .mul(to / from);
  });
}

/**
 * Triangles of equal area on Slaney's mel scale, which is linear up to 1000 Hz, or 15 mel, and logarithmic above.
 * @param {Hearing} hearing
 */
export function melFilters({ sampling_rate: rate, n_fft: size, feature_size: count }) {
  const growth = Math.log(6.4) / 27;
  const exact = /** @type {const} */ ({ dtype: 'float64' });
  return ht.scope(() => {
    const mels = ht.linspace(0, 15 + Math.log(rate / 2000) / growth, count + 2, exact).expandDims(1);
    const hertz = ht.where(mels.less(15), mels.mul(1000 / 15), mels.sub(15).mul(growth).exp().mul(1000));
    const [low, peak, high] = [0, 1, 2].map((start) => hertz.narrow(0, start, count));
    const bins = ht.linspace(0, rate / 2, size / 2 + 1, exact);
    const triangles = bins
      .sub(low)
      .div(peak.sub(low))
      .minimum(high.sub(bins).div(high.sub(peak)))
      .relu();
    return triangles.mul(2).div(high.sub(low)).to('float32');
  });
}

/**
 * The logarithm of the power in each filter, as `[filters, frames]`. Silence fills what the samples leave of a piece.
 * @param {Tensor} samples At the model's rate.
 * @param {Tensor} filters
 * @param {Hearing} hearing
 */
export function logMel(
  samples,
  filters,
  { sampling_rate: rate, chunk_length: seconds, n_fft: size, hop_length: hop },
) {
  return ht.scope(() => {
    const spectra = samples
      .pad([0, seconds * rate - samples.size])
      .stft(size, { hop, window: ht.hannWindow(size) });
    const [real, imaginary] = [0, 1].map((part) => spectra.slice(':', ':-1', part));
    const levels = filters.matmul(real.square().add(imaginary.square())).maximum(1e-10).log10();
    return levels.maximum(levels.max().sub(8)).add(4).div(4);
  });
}
