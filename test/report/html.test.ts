import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { bounds, compare, mergeResults, regress, render, search } from '../../src/index.js';
import { longpole } from '../support/command.js';
import { workspace } from '../support/workspace.js';
import { resultOf, sortRoutine } from './sample.js';

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim() });
}, 120_000);
afterAll(() => browser.close());

/** Opens a page, and checks what must hold of every one: it fetches nothing, and draws no number that is not one. */
async function open(html, options = {}) {
  const path = join(workspace({ 'report.html': html }), 'report.html');
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const events = [];
  page.on('request', (request) => events.push(request.url())).on('console', (message) => events.push(message.text()));
  await page.goto(pathToFileURL(path).href);
  expect(events).toEqual([pathToFileURL(path).href]);
  expect(html).not.toMatch(/NaN|undefined|\[object/);
  return page;
}

const panelOf = (page, title) => page.locator('.panel', { has: page.locator('h3', { hasText: title }) }).first();

const source = `volatile int sink;
void scan(const unsigned char *a, int n) {
  _Pragma("loopbound min 0 max 9")
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      if (a[i] < a[j]) sink++;
  if (n > 1000)
    sink = 7;
}
`;
const scan = () => ({
  cwd: workspace({ 'scan.c': source }),
  sources: ['scan.c'],
  fn: 'scan',
  inputs: { n: '0..64', 'a[n]': 'any' },
  cflags: '-O0',
  seed: 1,
});

test('the command draws a search from its saved result, after the source is gone', async () => {
  const { cwd } = scan();
  await longpole(
    cwd,
    'search',
    'scan.c',
    '--fn=scan',
    '--input=n=0..64',
    '--input=a[n]=any',
    '--cflags=-O0',
    '--evals=3000',
  );
  rmSync(join(cwd, 'scan.c'));
  const page = await open((await longpole(cwd, 'report', '--format', 'html')).stdout, {
    viewport: { width: 390, height: 800 },
  });
  expect(await panelOf(page, 'Time of one call').locator('rect').count()).toBeGreaterThan(2);
  expect(await panelOf(page, 'Convergence').locator('[aria-label=line] path').count()).toBe(1);
  expect(await panelOf(page, 'Convergence').textContent()).toMatch(/last gain in steps.*chosen by its time/);
  expect(await panelOf(page, 'Slowest input').textContent()).toContain('64 values');
  const lines = await page
    .locator('.source .text')
    .evaluateAll((cells) => cells.map((cell) => Number(cell.style.getPropertyValue('--share'))));
  expect([5, 6]).toContain(lines.indexOf(Math.max(...lines)) + 1);
  expect(lines[0]).toBe(0);
  expect(await page.locator('.unreached').allTextContents()).toEqual([expect.stringContaining('sink = 7;')]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test('one page holds loop counts, growth, history and a comparison', async () => {
  const routine = { ...scan(), metric: 'steps', evals: 600 };
  const before = workspace({ 'scan.c': source });
  await regress({ ...routine, update: true });
  const result = mergeResults(
    await bounds({ ...routine, metric: undefined }),
    await search({ ...routine, sweep: 'n=4..64' }),
    await regress({ ...routine, against: before }),
    await compare({ ...routine, strategies: 'auto,random', runs: 3 }),
  );
  const page = await open(await render(result, 'html'));
  expect(await panelOf(page, 'Bounds').textContent()).toMatch(/0\.\.9.*64.*broken/);
  expect(await page.locator('.source tr', { hasText: 'observed 64, declared 9' }).count()).toBe(1);
  expect(await panelOf(page, 'Growth').locator('circle').count()).toBe(result.routines[1].sweep.points.length);
  expect(await panelOf(page, 'Regression history').locator('circle').count()).toBe(2);
  expect(await panelOf(page, 'Strategies').locator('tbody tr').count()).toBe(2);
  await page.locator('a').last().click();
  expect(await page.locator(':target h2').textContent()).toBe('scan');
});

test('a printed page keeps what falsify and model found, and its tables fit the sheet', async () => {
  const bare = { name: 'f', evaluations: 9, seconds: 1, findings: [] };
  const transitions = [{ name: 'open', ranks: { feasibility: 0, temporal: 1 }, timing: 'none', status: 'reached' }];
  const paths = [{ through: ['open'], transitions: ['open', 'shut'], rank: 1, status: 'infeasible', fired: 1 }];
  const location = { file: `${'a_long_folder/'.repeat(6)}f.c`, line: 1 };
  const result = resultOf(
    { ...bare, specification: { ensure: 'result > 0' } },
    { ...bare, model: { toward: 'stress', events: 2, states: [], transitions, paths } },
    { ...bare, location, bounds: [{ kind: 'loop', status: 'tight', declared: 8, observed: 8, location }] },
  );
  const page = await open(await render(result, 'html'), { viewport: { width: 700, height: 900 } });
  await page.emulateMedia({ media: 'print' });
  const text = await page.locator('main').innerText();
  expect(text).toMatch(/No counterexample found.\s+ensure: result > 0/);
  expect(text).toMatch(/open, shut\s+1\s+1 of 2\s+infeasible/);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(700);
});

test("users' text stays text, wherever it is", async () => {
  const text = '</style></svg></pre>"\'><img src=x><script>document.title=1</script>&amp;';
  const location = { file: text, line: 1 };
  const run = { seed: 1, success: true, cost: 1, evaluations: 5, seconds: 1 };
  const indicators = { evaluations: 5, efficiency: 1, duration: 1, cost: 1 };
  const scores = { normalised: { share: {}, range: {} }, aggregate: { share: 1, range: 1 } };
  const routine = {
    ...sortRoutine,
    ...{
      name: text,
      location,
      strategy: text,
      objective: text,
      notes: [text],
      guesses: [text],
      error: { code: text, message: text },
    },
    best: { ...sortRoutine.best, cost: 5, input: { [text]: text, [`${text}2`]: [1, 2], [`${text}3`]: 1 } },
    history: [{ evaluations: 1, seconds: 0, cost: 5 }],
    cases: [{ input: { text }, origin: text }],
    findings: [{ kind: 'crash', message: text, location, input: { text } }],
    listings: [{ names: [text], excerpts: [{ line: 1, text }] }],
    sweep: { name: text, points: [{ size: 1, cost: 1, input: {} }] },
    acceptances: { count: 'steps', history: [{ date: text, revision: text, cost: 1 }] },
    comparison: {
      unit: text,
      target: 1,
      weights: {},
      pairs: [],
      strategies: [{ strategy: text, bestCost: 1, indicators, ...scores, runs: [run] }],
    },
  };
  const page = await open(await render({ ...resultOf(routine, routine), command: text }, 'html'));
  expect(await page.locator('img, script').count()).toBe(0);
  expect(await page.locator('h2').allTextContents()).toEqual([text, text]);
  expect(await page.locator('.source .text').first().textContent()).toBe(`${text}crash`);
  expect(await page.locator('.characters').first().textContent()).toBe(text.replaceAll(' ', '␣'));
});

test('it follows the colour scheme, and prints dark on white', async () => {
  const page = await open(await render(resultOf(sortRoutine), 'html'));
  const brightness = async (media) => {
    await page.emulateMedia(media);
    const { color, backgroundColor } = await page.evaluate(() => ({ ...getComputedStyle(document.body) }));
    return [color, backgroundColor]
      .map((colour) => (Number(/\d+/.exec(colour)[0]) > 128 ? 'light' : 'dark'))
      .join(' on ');
  };
  expect(await brightness({ colorScheme: 'light' })).toBe('dark on light');
  expect(await brightness({ colorScheme: 'dark' })).toBe('light on dark');
  expect(await brightness({ colorScheme: 'dark', media: 'print' })).toBe('dark on light');
});

test('odd and huge inputs are drawn, and keep the page small', async () => {
  const input = {
    buffer: Array.from({ length: 200_000 }, (_, index) => index % 251),
    doubles: [-1.7e308, 1.7e308, '-0'],
    wide: ['18446744073709551615', 0],
    zeros: [0, 0],
    matrix: [
      [1, 1],
      [1, 1],
    ],
    jobs: [
      { due: 1, cells: [1, 2] },
      { due: 2, cells: [3] },
    ],
    text: 'a'.repeat(65_536),
    none: [],
  };
  const html = await render(
    resultOf({ ...sortRoutine, best: { ...sortRoutine.best, input } }, { ...sortRoutine, best: null }),
    'html',
  );
  expect(html.length).toBeLessThan(60_000);
  const page = await open(html);
  expect(await page.locator('.variable header code').allTextContents()).toEqual([
    'buffer',
    'doubles',
    'wide',
    'matrix',
    'jobs[].due',
    'jobs[].cells',
    'text',
  ]);
});
