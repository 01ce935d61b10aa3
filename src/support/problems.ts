import type { z } from 'zod';

export interface Problem {
  path: PropertyKey[];
  message: string;
}

/** Of the forms that a value may take, the one that fitted furthest says best what is wrong. */
export function problemOf(issue: z.core.$ZodIssue): Problem {
  const inner = issue.code === 'invalid_union' ? issue.errors.flat().find(({ path }) => path.length > 0) : undefined;
  return inner ? problemOf({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}
