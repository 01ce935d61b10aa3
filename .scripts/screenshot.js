// Retakes docs/report.png. It needs a build, and chromium on the PATH.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { render, search } from '../dist/index.js';

process.chdir(fileURLToPath(new URL('../subjects', import.meta.url)));
const inputs = { n: '0..512', 'a[n]': '0..999' };
const routine = { sources: ['insertion_sort.c'], fn: 'insertion_sort', inputs, out: '../.longpole' };
const html = await render(await search({ ...routine, sweep: 'n=8..512', budget: '3s', seed: 1 }), 'html');

const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1160, height: 800 } });
await page.setContent(html);
const { y, height } = await page.locator('.panel:has(.source)').boundingBox();
await page.screenshot({
  path: '../docs/report.png',
  fullPage: true,
  clip: { x: 0, y: 0, width: 1160, height: y + height + 13 },
});
await browser.close();
