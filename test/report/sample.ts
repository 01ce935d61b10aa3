const cycles = (state, estimate) => ({
  unit: 'tsc-ticks',
  state,
  estimate,
  low: estimate * 0.98,
  high: estimate * 1.02,
  lowestObserved: estimate - 52,
  highestObserved: estimate + 104,
  interruptsDropped: 1,
  samples: 400,
  nanoseconds: { estimate: estimate / 2, low: estimate * 0.49, high: estimate * 0.51 },
});

function measured(input, steps, ticks) {
  const states = {
    warm: cycles('warm', ticks),
    untrained: cycles('untrained', ticks * 1.5),
    cold: cycles('cold', ticks * 2),
  };
  return { input, steps, cycles: states.untrained, states };
}

export const sortRoutine = {
  name: 'sort',
  location: { file: 'sort.c', line: 3 },
  goal: 'worst',
  metric: 'time',
  compiler: 'gcc 12',
  flags: ['-O2'],
  evaluations: 812345,
  seconds: 2,
  best: {
    ...measured({ n: 64, a: Array.from({ length: 64 }, (_, index) => 1000 - index) }, 4161, 1600),
    foundAfter: { evaluations: 212, seconds: 0.001 },
  },
  typical: measured({ n: 1, a: [0] }, 700, 300),
  findings: [],
};

export function resultOf(...routines) {
  const clock = { name: 'rdtsc', unit: 'tsc-ticks', ticksPerSecond: 2e9, step: 26, overhead: 68 };
  const environment = { longpole: '0.1.0', cpu: 'Some CPU', architecture: 'x64', pinnedTo: 1, clock };
  return { format: 1, command: 'search', seed: 1, environment, routines };
}
