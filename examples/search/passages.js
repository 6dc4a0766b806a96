const sentences = new Intl.Segmenter(undefined, { granularity: 'sentence' });

// A line break before a lower-case word is taken for word wrap; any other ends a passage.
const WRAPPED_LINE = /(?<=[^\s.!?])[ \t]*\n[ \t]*(?=\p{Ll})(?!(?:\p{Ll}|[ivx]+)[.)]\s)/gu;
// Lines this short were not wrapped, but are the items of a list.
const SHORTEST_WRAPPED_LINE = 50;

/** The segmenter ends a sentence at any full stop before a capital. These stops end none. */
const UNFINISHED = [
  // One word, such as the number of an item, with any bullet before it.
  /^(?:[^\p{L}\p{N}\s]+\s+)?[\p{L}\p{N}.(]{1,12}\.$/u,
  /:\s+\d{1,3}\.$/,
  // An initial, or a usual abbreviation of English.
  /(?<![\p{L}\p{N}'’])(?:[A-HJ-Z]|Mr|Mrs|Ms|Dr|Prof|Rev|Gen|Capt|Sgt|Sen|St|Mt|Fig|vs|cf|e\.g|i\.e)\.$/u,
];
const LONGEST_ENDING = 40;
/** Some engines copy the whole input for each segment, so the segmenter gets this much at a time. */
const WINDOW = 4096;

/**
 * Where the segmenter starts each sentence but the first.
 * @param {string} line
 */
function* breaksIn(line) {
  for (let from = 0; from < line.length;) {
    const [, ...breaks] = Array.from(
      sentences.segment(line.slice(from, from + WINDOW)),
      ({ index }) => from + index,
    );
    yield* breaks;
    // The window may have cut its last sentence, so the next one starts there.
    from = from + WINDOW < line.length ? (breaks.at(-1) ?? from + WINDOW - LONGEST_ENDING) : line.length;
  }
}

/** @param {string} line */
function sentencesOf(line) {
  const starts = [0];
  for (const index of breaksIn(line)) {
    const ending = line.slice(Math.max(starts[starts.length - 1], index - LONGEST_ENDING), index).trim();
    if (!UNFINISHED.some((pattern) => pattern.test(ending))) starts.push(index);
  }
  return starts.map((start, i) => line.slice(start, starts[i + 1]).trim());
}

/**
 * Cuts a text into the pieces that a search returns: sentences, and lines that stand alone.
 * @param {string} text
 */
export function splitPassages(text) {
  const lines = text.replace(/\r\n?/g, '\n');
  const unwrapped = lines.replace(WRAPPED_LINE, (lineBreak, offset) =>
    offset - lines.lastIndexOf('\n', offset - 1) > SHORTEST_WRAPPED_LINE ? ' ' : lineBreak,
  );
  const passages = unwrapped.split('\n').flatMap(sentencesOf);
  // With no letter and few digits, it is a rule, or the number of a page or an item.
  return passages.filter((passage) => /\p{L}|(?:\p{N}\P{N}{0,2}){4}/u.test(passage));
}

/**
 * Whether a passage fills all the tokens that a model reads, so that any more are not searched.
 * @param {import('halftensor/models').Embedder} embedder
 * @param {string} passage
 */
export const isCut = (embedder, passage) => embedder.tokenize(passage).length === embedder.maxTokens;
