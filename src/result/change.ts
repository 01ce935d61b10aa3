import { z } from 'zod';
import type { Json } from '../support/json.js';

const input = z.custom<Json>((value) => typeof value === 'object' && value !== null, 'Expected an input object');
const both = z.object({ old: z.number(), new: z.number() });

/** What `regress` compared, and what differs. */
export const changeSchema = z.object({
  /** A commit, or a folder. */
  against: z.string(),
  /** The share by which the worst case may grow. */
  threshold: z.number(),
  /** Each version's worst case, in `unit`: the clock's, `steps` or `bytes`. */
  worst: both.extend({ unit: z.string() }).optional(),
  /** Both versions compile to the same machine code, so there was nothing to compare. */
  identical: z.boolean().optional(),
  /** Of a timed comparison. `secondsNeeded` is the budget that should decide an undecided one. */
  timing: z.object({ processes: z.number(), seconds: z.number(), secondsNeeded: z.number().optional() }).optional(),
  /** The lines whose steps grew most on new's worst input. */
  lines: z.array(both.extend({ file: z.string(), line: z.number(), text: z.string() })).optional(),
  /** The input on which new falls furthest behind old, when that is by more than the threshold. */
  widestGap: both.extend({ input, unit: z.string() }).optional(),
  /** An input that costs both versions more than any stored input does. */
  discovery: z.object({ input, cost: z.number(), storedCost: z.number(), unit: z.string() }).optional(),
});

/** What `regress --update` wrote. */
export const acceptedSchema = z.object({ file: z.string(), revision: z.string().nullable(), inputs: z.number() });

/** The worst case at each earlier `regress --update`, oldest first. `count` says what each `cost` counts. */
export const acceptancesSchema = z.object({
  count: z.enum(['steps', 'cycles', 'stackBytes', 'heapBytes']),
  history: z.array(z.object({ date: z.string(), revision: z.string().nullable(), cost: z.number() })),
});

export type Acceptances = z.infer<typeof acceptancesSchema>;
export type Change = z.infer<typeof changeSchema>;
export type Accepted = z.infer<typeof acceptedSchema>;
