import { readdirSync } from 'node:fs';

const underDocs = readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`);

/** The manual's pages, as paths in the repository. */
export const pages = ['README.md', ...underDocs.filter((path) => path.endsWith('.md'))];
