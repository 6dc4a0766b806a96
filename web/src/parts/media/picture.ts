import { explained } from '../../shared/errors.js';
import { formatTime, quote } from '../../shared/format.js';
import { MODELS } from '../../shared/models.js';
import { byId, showMatches } from '../../ui/dom.js';
import { attachBlob, onFile } from '../../ui/files.js';
import { ModelPicker } from '../../ui/model-picker.js';
import { Status } from '../../ui/status.js';

/** Far more than the network looks at, and within what a canvas on a phone can hold. */
const LONGEST_SIDE = 2048;

/** Upright, and on white where it is transparent. */
async function pixelsOf(file: File, image: HTMLImageElement): Promise<ImageData> {
  attachBlob(image, 'src', file);
  await image.decode().catch((error: unknown) => {
    throw explained(
      `${quote(file.name)} is not a picture that this browser can read. Try a JPEG or a PNG.`,
      error,
    );
  });
  const sides = [image.naturalWidth, image.naturalHeight];
  const scale = Math.min(1, LONGEST_SIDE / Math.max(...sides));
  const [width, height] = sides.map((side) => Math.max(1, Math.round(side * scale)));
  const context = new OffscreenCanvas(width, height).getContext('2d')!;
  Object.assign(context, { fillStyle: 'white', imageSmoothingQuality: 'high' });
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

export function setUpPicture(): void {
  const status = new Status('picture-status');
  const result = byId('picture-result');
  const model = new ModelPicker('picture-model', MODELS.picture, status, {
    load: (job, picked) => job.ask('loadPicture', { picked }),
    onChange: () => (result.hidden = true),
  });

  const classify = (take: () => File): void =>
    status.run(async (job) => {
      result.hidden = true;
      const file = take();
      const pixels = await job.wait(pixelsOf(file, byId('picture')));
      job.retry = () => classify(take);
      const { classes, milliseconds } = await job.ask('classify', { picked: model.picked }, pixels);
      const matches = classes.map(({ name, probability }) => ({ text: name, score: probability }));
      showMatches(byId('classes'), matches, (score) => `${(100 * score).toFixed(1)}%`);
      byId('picture-note').textContent = `${file.name} took ${formatTime(milliseconds)}.`;
      result.hidden = false;
      return { results: [result] };
    });
  onFile(byId('picture-file'), byId('picture-drop'), classify);
}
