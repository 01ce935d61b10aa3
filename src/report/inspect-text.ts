import { Document, isMap, isScalar, visit } from 'yaml';
import type { Result, RoutineResult } from '../result/schema.js';
import { printableLines } from './printable.js';

function commentOn({ guesses = [], notes = [], error }: RoutineResult): string[] {
  const guessed = guesses.map((guess) => `Guessed, so check it: ${guess}`);
  return [...guessed, ...notes, ...(error ? [`Could not be read: ${error.message}`] : [])].flatMap(printableLines);
}

/** A longpole.yaml that describes the routines as they were read. Everything else is a comment in it. */
export function inspectText({ routines }: Result): string {
  const read = routines.filter(({ config }) => config);
  // Config files are read with this schema too, so 7 and 0x10 need no quotes.
  const document = new Document(
    { routines: Object.fromEntries(read.map(({ name, config }) => [name, config])) },
    { schema: 'failsafe' },
  );
  visit(document, {
    Seq(_, list) {
      list.flow = true;
    },
  });
  const entries = document.get('routines');
  for (const { key } of isMap(entries) ? entries.items : []) {
    const routine = read.find(({ name }) => isScalar(key) && name === key.value);
    if (routine && isScalar(key))
      key.commentBefore = commentOn(routine)
        .map((line) => ` ${line}`)
        .join('\n');
  }
  const failures = routines.flatMap((routine) =>
    routine.config ? [] : [...printableLines(routine.name), ...commentOn(routine)],
  );
  return (
    document.toString({ lineWidth: 0, flowCollectionPadding: false }) + failures.map((line) => `# ${line}\n`).join('')
  );
}
