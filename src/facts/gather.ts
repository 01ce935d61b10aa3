import type { Instrumenter } from '../harness/module.js';
import type { Subject } from '../subject/subject.js';
import type { Fact } from './fact.js';
import { ffxFacts, readFfx } from './ffx.js';
import { heptaneFacts } from './heptane.js';
import { flowProbes, type Survey } from './survey.js';
import { type FactTable, readPlace, tableFacts } from './table.js';

export interface FactPlan {
  /** The probes that the facts need. */
  instrument: Instrumenter<Survey>;
  /** Every fact, in all formats, tied to the loops and functions of the build with those probes. */
  gather(survey: Survey): Promise<Fact[]>;
}

export async function planFacts(
  { fn, location, sources }: Pick<Subject, 'fn' | 'location' | 'sources'>,
  ffxFiles: string[],
  table: FactTable,
): Promise<FactPlan> {
  // A mistake in the table should not cost a build.
  Object.keys(table.loops).forEach(readPlace);
  const files = await Promise.all(ffxFiles.map(readFfx));
  const totals =
    files.flat().some(({ attributes }) => attributes.totalcount !== undefined) ||
    Object.values(table.loops).some(({ total }) => total !== undefined);
  return {
    instrument: flowProbes({ fn, location, totals, depthOf: Object.keys(table.recursion) }),
    gather: async (survey) => [
      ...survey.facts,
      ...(await heptaneFacts(survey, sources)),
      ...files.flatMap((elements) => ffxFacts(survey, elements)),
      ...tableFacts(survey, table),
    ],
  };
}
