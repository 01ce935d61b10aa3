import { expect, it } from 'vitest';
import { segmentCounters } from '../../../src/harness/probes/segment-probes.js';
import { runWithProbes } from './run.js';

/** Each segment of `routine` and its callees, as `line kind [jump]: count`, or `fixed` for an independent one. */
async function segments(call, ...lines) {
  const text = [...lines, `int main(void) { ${call}; return 0; }`].join('\n');
  const counters = ([{ path }]) => segmentCounters({ fn: 'routine', location: { file: path, line: 1 } });
  const { data, readings } = await runWithProbes({ 'main.c': text }, counters);
  return data
    .slice(0, -1)
    .map(({ location, kind, jump, dependent }, index) =>
      [location.line, kind, jump, dependent ? readings[index] : 'fixed'].filter((part) => part !== undefined).join(' '),
    );
}

it('counts each segment and notes the jump that ends it', async () => {
  const found = await segments(
    'routine(9)',
    'int routine(int n) { int i, s = 0;',
    'for (i = 0; i < n; i++) {',
    '  if (i & 1) { s++; continue; }',
    '  else if (i == 6) break;',
    '  switch (i) { case 0: case 2: s++; break;',
    '    default: s--; }',
    '}',
    'return s; }',
  );
  expect(found).toEqual([
    '1 entry fixed',
    '2 loop 7',
    '3 branch continue 3',
    '4 branch 4',
    '4 branch break 1',
    '5 sequel 3',
    '5 label 2',
    '6 label 1',
    '8 sequel return fixed',
  ]);
});

it('finds the segments whose counts cannot depend on the input', async () => {
  const found = await segments(
    'routine(3)',
    'enum { ROWS = 4 }; static const int columns = 2; int s, table[5];',
    'void steady(int n) { while (n--) s++; }',
    'void driven(int n) { while (n--) s++; }',
    'void guarded(void) { s++; }',
    'void routine(int n) { int i, j, k, limit = 2;',
    'for (i = 0; i < ROWS * columns + sizeof table; i++) steady(i);',
    'driven(n); n && (guarded(), 1);',
    'if (n > 1) limit = 5;',
    'for (j = 0; j < limit; j++) s++;',
    'for (k = 0; k < 8; k++) { s++; if (k == n) return; }',
    's++; }',
  );
  expect(found).toEqual([
    ...['2 entry fixed', '2 loop fixed', '3 entry fixed', '3 loop 3', '4 entry 1'],
    ...['5 entry fixed', '6 loop fixed', '7 sequel fixed', '8 branch 1', '9 sequel fixed', '9 loop 5'],
    ...['10 sequel fixed', '10 loop 4', '10 branch return 1', '11 sequel 0'],
  ]);
});
