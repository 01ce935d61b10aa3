export const states = ['warm', 'untrained', 'cold'] as const;
export type State = (typeof states)[number];

export type Goal = 'worst' | 'best';

/** Turns an amount into a cost, of which less is better. */
export const signOf = (goal: Goal): number => (goal === 'worst' ? -1 : 1);

/** Repeating an input trains the branch predictor, which flatters a worst case and is the best case's due. */
export const rankingState = (goal: Goal): State => (goal === 'worst' ? 'untrained' : 'warm');
