import { expect, test } from 'vitest';
import { statusOf } from '../../src/result/status.js';
import { resultOf, sortRoutine } from '../report/sample.js';

const finding = { ...sortRoutine, findings: [{ kind: 'hang', message: '' }] };
const failed = { ...sortRoutine, error: { code: 'build', message: '' } };
const undecided = { ...sortRoutine, undecided: true };

test('a finding outranks a failure, which outranks no verdict', () => {
  const routines = [sortRoutine, undecided, failed, finding];
  expect(routines.map((_, index) => statusOf(resultOf(...routines.slice(0, index + 1))))).toEqual([0, 3, 2, 1]);
  expect(statusOf({ ...resultOf(finding), interrupted: true })).toBe(130);
});

test('a search in which no input ran is not a pass', () => {
  expect(statusOf(resultOf({ ...sortRoutine, best: null }))).toBe(3);
});
