import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/support/paths.js';
import { commandPath, start } from './support/command.js';
import { workspace } from './support/workspace.js';

/** These install things, need a cluster, a board or its compiler, or are not meant literally. */
const notRun = /^(sudo|sbatch|npm) |\/dev\/tty|arm-none-eabi|COMMAND/;

function commandsOf(page) {
  const blocks = readFileSync(join(packageRoot, page), 'utf8').matchAll(/^```sh\n(.*?)^```/gms);
  const lines = Array.from(blocks, (match) => match[1].replaceAll('\\\n', '').split('\n')).flat();
  return lines.filter((line) => line.trim() !== '' && !line.startsWith('#') && !notRun.test(line));
}

const pages = ['README.md', ...readdirSync(join(packageRoot, 'docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && page !== 'docs/benchmarks.md' && commandsOf(page).length > 0,
);

// The commands run as written, except that the last budget wins. A finding or a doubt is a result, not a failure.
const shim = `#!/bin/bash
case $1 in
  search | bounds | regress | falsify | cover | model) set -- "$@" --budget 0.3s ;;
esac
${JSON.stringify(process.execPath)} ${JSON.stringify(commandPath)} "$@"
status=$?
((status == 1 || status == 3)) || exit $status
`;

const history = `git init --quiet && git add . && git commit --quiet --message first && git update-ref refs/remotes/origin/main HEAD`;
/** What a page takes to have been done before it. */
const before = {
  'docs/reports.md': 'longpole search sort.c --fn sort',
  'docs/ci.md': 'longpole regress --update',
};

test.each(pages)(
  'the commands of %s run',
  async (page) => {
    const cwd = workspace({ 'bin/longpole': shim });
    cpSync(join(packageRoot, 'test/fixtures/manual'), cwd, { recursive: true });
    cpSync(join(packageRoot, 'subjects'), join(cwd, 'subjects'), { recursive: true });
    symlinkSync(join(packageRoot, 'node_modules'), join(cwd, 'node_modules'));
    const entry = { directory: cwd, file: 'src/parse.c', command: 'gcc -Iinclude -c src/parse.c' };
    const identity = { GIT_AUTHOR_NAME: 'test', GIT_COMMITTER_NAME: 'test', EMAIL: 'test@example.com' };
    const env = {
      ...process.env,
      ...identity,
      GIT_EDITOR: 'echo next >',
      ENTRIES: JSON.stringify([entry]),
      PATH: `${cwd}/bin:${process.env.PATH}`,
    };
    const prepare = ['chmod +x bin/longpole', 'mkdir build && echo "$ENTRIES" > build/compile_commands.json', history];

    for (const command of [...prepare, before[page] ?? 'true', ...commandsOf(page)]) {
      const { status, stderr } = await start('bash', ['-ec', command], { cwd, env }).ended;
      expect({ command, status, stderr: status === 0 ? '' : stderr }).toEqual({ command, status: 0, stderr: '' });
    }
  },
  300_000,
);

test('every link in the manual leads to a file, and to a heading if it names one', () => {
  const all = ['README.md', ...readdirSync(join(packageRoot, 'docs')).map((name) => `docs/${name}`)];
  const anchorsOf = (text) =>
    Array.from(text.matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const page of all.filter((name) => name.endsWith('.md'))) {
    const prose = readFileSync(join(packageRoot, page), 'utf8').replace(/```.*?```|`[^`\n]*`/gs, '');
    for (const [, file, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = readFileSync(file ? join(packageRoot, page, '..', file) : join(packageRoot, page), 'utf8');
      if (anchor) expect(anchorsOf(target), `${page} links to ${file}`).toContain(anchor);
    }
  }
});
