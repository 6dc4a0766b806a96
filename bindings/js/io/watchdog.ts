const SILENCE_MS = 2000;

/** Once started, it fails every wait that it watches when none has begun or ended for a while. */
export class Watchdog {
  readonly #waiting = new Set<(error: Error) => void>();
  #failure: (() => Error) | undefined;
  #hasGivenUp = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  start(failure: () => Error): void {
    this.#failure = failure;
    this.#restart();
  }

  stop(): void {
    this.#failure = undefined;
    this.#restart();
  }

  watch<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      this.#restart();
      void promise.then(resolve, reject).then(() => {
        this.#waiting.delete(reject);
        this.#restart();
      });
    });
  }

  #restart(): void {
    clearTimeout(this.#timer);
    const failure = this.#failure;
    if (!failure || this.#waiting.size === 0) return;
    const giveUp = (): void => {
      this.#hasGivenUp = true;
      for (const reject of this.#waiting) reject(failure());
    };
    if (this.#hasGivenUp) giveUp();
    else this.#timer = setTimeout(giveUp, SILENCE_MS);
  }
}
