import type { Moment } from '../search/gateway.js';
import type { Budget } from '../search/run.js';

export const outset: Moment = { evaluations: 0, seconds: 0 };

export const after = (start: Moment, moment: Moment): Moment => ({
  evaluations: start.evaluations + moment.evaluations,
  seconds: start.seconds + moment.seconds,
});

export const shareOf = ({ seconds, evaluations }: Budget, share: number): Budget => ({
  seconds: seconds && seconds * share,
  evaluations: evaluations && Math.ceil(evaluations * share),
});

export const leftOf = ({ seconds, evaluations }: Budget, spent: Moment): Budget => ({
  seconds: seconds && seconds - spent.seconds,
  evaluations: evaluations && evaluations - spent.evaluations,
});
