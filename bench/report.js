// Times `report --format html` on 100 routines: the searches of subjects/longpole.yaml, repeated.

import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { search } from '../dist/index.js';
import { scratch } from './scratch.js';

const pathOf = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const out = scratch();
const [saved, page] = [join(out, 'result.json'), join(out, 'report.html')];
const result = await search({ config: pathOf('subjects/longpole.yaml'), budget: '300ms', seed: 1, out });
const routines = Array.from({ length: 100 }, (_, index) => result.routines[index % result.routines.length]);
writeFileSync(saved, JSON.stringify({ ...result, routines }));

const started = performance.now();
execFileSync(process.execPath, [pathOf('dist/cli/main.js'), 'report', saved, '--format', 'html', '--output', page]);
const seconds = (performance.now() - started) / 1000;
console.log(`100 routines: ${seconds.toFixed(2)} s, ${(statSync(page).size / 1e6).toFixed(1)} MB`);
