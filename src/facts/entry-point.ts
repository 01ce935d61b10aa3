import { readText } from '../support/files.js';

/**
 * The function to call when the user names none: `main`, which prepares the data of a whole program, or else the only
 * function marked as an entry point.
 */
export async function defaultEntryPoint(sources: string[]): Promise<string | undefined> {
  const code = (await Promise.all(sources.map(readText))).join('\n').replace(/\/\/.*|\/\*[\s\S]*?\*\//g, ' ');
  if (/\bmain\s*\([^()]*\)\s*\{/.test(code)) return 'main';
  const marked = code.matchAll(
    /(?:_Pragma\s*\(\s*"\s*entrypoint\s*"\s*\)|#\s*pragma\s+entrypoint\b)[^;{}(]*?(\w+)\s*\(/g,
  );
  const names = new Set([...marked].map(([, name]) => name));
  return names.size === 1 ? [...names][0] : undefined;
}
