import { z } from 'zod';
import type { Json } from '../support/json.js';

export const input = z.custom<Json>((value) => typeof value === 'object' && value !== null, 'Expected an input object');

/** How far a search had come. */
export const moment = z.object({ evaluations: z.number(), seconds: z.number() });
