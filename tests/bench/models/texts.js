// What the models read, and how their answers are timed. It runs in Node and in a page.

const SENTENCE = 'The tide came in over the flats, and the boats that had lain in the mud began to lift. ';

/** A sentence again and again. A language model goes on repeating it, whichever library runs it. */
const REPEATED = SENTENCE.repeat(40);

/** The start of `opening` and the repeated sentence that has exactly `count` tokens, and the text that follows it. */
export function textOfTokens(model, count, opening = '') {
  const whole = opening + REPEATED;
  for (const { index, 0: word } of whole.matchAll(/\w+|[,.]/g)) {
    const end = index + word.length;
    if (model.tokenize(whole.slice(0, end)).length === count)
      return { text: whole.slice(0, end), sequel: whole.slice(end) };
  }
  throw new Error(`No text has ${count} tokens`);
}

/** Prompts that differ in their first token, so that no library can reuse its cache. */
export const prompts = (model, tokens, count) =>
  Array.from({ length: count }, (_, index) => textOfTokens(model, tokens, `${'ABCDEFGHIJ'[index]}. `));

/** Times `complete(prompt, maxTokens, onToken)`, which gives the text that it generated. */
export async function timeCompletion(complete, prompt, maxTokens) {
  const times = [performance.now()];
  const text = await complete(prompt, maxTokens, () => times.push(performance.now()));
  const [first, ...others] = times.slice(1).map((time, index) => time - times[index]);
  return { text, first, others };
}

/** A model of ours as such a `complete`. */
export const completer = (model) => async (prompt, maxTokens, onToken) => {
  let answer = '';
  for await (const { text } of model.generate(prompt, { maxTokens })) {
    onToken();
    answer += text;
  }
  return answer;
};

/** Each token has a character or more, so an answer that stopped early fails too. */
export function checkSequel(entrant, { sequel }, text, tokens) {
  if (text.length < tokens || !sequel.startsWith(text))
    throw new Error(`${entrant} did not repeat the sentence, but wrote ${JSON.stringify(text)}`);
}
