// `halftensor`, in a browser.
import { host } from '../loader/host.web.js';
import { offerHost } from './library.js';

offerHost(host);

export * from '../index.js';
