import { z } from 'zod';

const figures = z.record(z.string(), z.number());
const bothWays = <T extends z.ZodType>(value: T) => z.object({ share: value, range: value });

const run = z.object({
  seed: z.number(),
  success: z.boolean(),
  /** The best that the run found. Null when no input ran cleanly. */
  cost: z.number().nullable(),
  /** Until success, or all that a failed run spent. */
  evaluations: z.number(),
  seconds: z.number(),
});

const contender = z.object({
  strategy: z.string(),
  bestCost: z.number().nullable(),
  /** `evaluations`, `efficiency`, `duration`, `success`, `cost`, and the user's own. */
  indicators: figures,
  normalised: bothWays(figures),
  aggregate: bothWays(z.number()),
  runs: z.array(run),
});

/** `effect` is the chance that a run of `better` beats one of `worse`. `p` is corrected for the number of pairs. */
const pair = z.object({ better: z.string(), worse: z.string(), effect: z.number(), p: z.number() });

export const comparisonSchema = z.object({
  /** The unit of every cost, such as `steps`. */
  unit: z.string(),
  /** The cost that makes a run a success. */
  target: z.number(),
  weights: figures,
  strategies: z.array(contender),
  pairs: z.array(pair),
});

export type ComparedRun = z.infer<typeof run>;
export type Comparison = z.infer<typeof comparisonSchema>;
