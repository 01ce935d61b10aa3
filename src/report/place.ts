import type { Finding } from '../result/schema.js';
import { shortPath } from '../support/files.js';
import { printable } from './printable.js';

export function placeOf(location: Finding['location']): string {
  return location ? printable(`${shortPath(location.file)}:${location.line}`) : '';
}
