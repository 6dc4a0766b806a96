import { explained } from '../../shared/errors.js';
import { formatClock } from '../../shared/format.js';
import type { Job } from '../../ui/job.js';

const LONGEST_SECONDS = 600;

async function openMicrophone(): Promise<MediaStream> {
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: true });
  } catch (error) {
    const problem = !isSecureContext
      ? 'Only a page on HTTPS may use the microphone.'
      : (error as Error).name === 'NotAllowedError'
        ? "The page may not use the microphone. Allow that in the browser's settings for this site."
        : 'No microphone could be opened. Connect one, or close the program that is using it.';
    throw explained(`${problem} An audio file also works.`, error);
  }
}

/** Records until `finished` is aborted, or time is up. The microphone is closed however the job ends. */
export async function record(job: Job, finished: AbortSignal): Promise<File> {
  job.report({ step: 'Asking for the microphone' });
  const opening = openMicrophone();
  let clock;
  try {
    const recorder = new MediaRecorder(await job.wait(opening));
    const recorded = new Promise<BlobEvent>((resolve) => (recorder.ondataavailable = resolve));
    recorder.start();
    const start = performance.now();
    clock = setInterval(() => {
      const seconds = (performance.now() - start) / 1000;
      job.report({ step: `Recording, ${formatClock(seconds)}`, fraction: seconds / LONGEST_SECONDS });
      if (finished.aborted || seconds >= LONGEST_SECONDS) recorder.stop();
    }, 100);
    const { data } = await job.wait(recorded);
    return new File([data], 'Your recording', { type: data.type });
  } finally {
    clearInterval(clock);
    // Permission may come after the job has been cancelled.
    opening.then(
      (stream) => stream.getTracks().forEach((track) => track.stop()),
      () => {},
    );
  }
}
