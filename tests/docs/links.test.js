import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pages } from './pages.js';

const withoutBlocks = (page) => readFileSync(page, 'utf8').replace(/```[^]*?```/g, '');

/** As GitHub makes them from the headings. */
const anchorsOf = (page) =>
  [...withoutBlocks(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

test.each(pages)('the links of %s lead to files and headings', (page) => {
  const prose = withoutBlocks(page).replace(/`[^`]*`/g, '');
  const links = [...prose.matchAll(/\]\((?!https?:)([^)]+)/g)].map(([, link]) => link);
  const isBroken = (link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  };
  expect(links.filter(isBroken)).toEqual([]);
});
