import { AudioSampleSink, FilePathSource, Input, WAVE } from 'mediabunny';

/**
 * A WAV file's samples, as an `AudioBuffer` would have them.
 * @param {string} path
 */
export async function readWav(path) {
  const input = new Input({ source: new FilePathSource(path), formats: [WAVE] });
  try {
    const [track] = await input.getAudioTracks();
    const rate = await track.getSampleRate();
    const length = Math.round((await track.computeDuration()) * rate);
    const channels = Array.from(
      { length: await track.getNumberOfChannels() },
      () => new Float32Array(length),
    );
    let done = 0;
    for await (const piece of new AudioSampleSink(track).samples()) {
      channels.forEach((channel, planeIndex) =>
        piece.copyTo(channel.subarray(done), { planeIndex, format: 'f32-planar' }),
      );
      done += piece.numberOfFrames;
      piece.close();
    }
    return { channels, rate };
  } catch (cause) {
    throw new Error(`Cannot read ${path} as a WAV file: ${/** @type {Error} */ (cause).message}`, { cause });
  } finally {
    input.dispose();
  }
}
