import type { Moment } from '../../search/gateway.js';
import type { Budget, SearchOutcome } from '../../search/run.js';
import { Mutator } from '../../space/moves/mutator.js';
import { roughen } from '../../space/moves/roughen.js';
import { weave } from '../../space/moves/weave.js';
import { Random } from '../../space/random.js';
import type { Space } from '../../space/space.js';
import { after, leftOf, shareOf } from '../budgets.js';
import type { Workbench } from '../workbench.js';
import { Broods } from './broods.js';
import { learnWords } from './vocabulary.js';

const learningShare = 0.2;
const mostRounds = 160;
const survivors = 6;
/** The lower of two samples leaves out an interrupt. */
const samplesEach = 2;

function varied(space: Space, mutator: Mutator, random: Random, parent: Uint8Array): Uint8Array {
  const child = parent.slice();
  const arrays = space.columns.filter(({ sequence }) => sequence.count(parent, 0) > 1).length;
  const kind = random.below(16);
  // Slow operands and slow paths in library code are as hidden from counts, and any move may lead to them.
  if (kind === 0) space.drawUniform(child, 0, random);
  else if (kind === 1) mutator.drawPatterned(child, 0);
  else if (kind < 4 || arrays === 0) for (let left = random.scale(4); left > 0; left--) mutator.mutate(child, 0);
  else {
    const share = random.bits() < 0 ? 1 : 1 / arrays;
    mutator.paint(child, 0, false, (edit) => edit.count > 1 && random.chance(share) && roughen(edit));
  }
  return child;
}

/**
 * Inputs like those that a search on steps found, but whose branches are hard to predict. Counts cannot see that, and
 * untraining the predictor takes a millisecond a sample. Inputs that differ throughout untrain it for each other, though,
 * so each brood is timed cheaply and compared only within itself, and its slowest are varied again.
 */
export async function irregularInputs(
  bench: Workbench,
  { elites, landmarks, dictionary }: SearchOutcome,
  budget: Budget,
): Promise<Moment & { records: Uint8Array[] }> {
  const { host, space, context } = bench;
  const sampler = await bench.sampler();
  const random = new Random(context.seed);
  const mutator = new Mutator(space, random, dictionary);
  const seeds = [...elites.map(({ record }) => record), ...landmarks];
  const learning = new Broods(bench, shareOf(budget, learningShare), 1);
  const words = await learnWords(bench, learning, random, seeds);
  const learnt = learning.spent;

  let parents: Uint8Array[] = [];
  const draw = (): Uint8Array => {
    if (words.length > 1 && random.below(3) === 0) return weave(space, random, words);
    const pool = parents.length > 0 && random.below(4) > 0 ? parents : seeds;
    return varied(space, mutator, random, pool[random.scale(pool.length) - 1]);
  };
  const broods = new Broods(bench, leftOf(budget, learnt), 1 + samplesEach);
  const leaders: Uint8Array[] = [];
  sampler.untrainBriefly();
  while (leaders.length < mostRounds) {
    const brood = Array.from({ length: broods.nextSize() }, draw);
    const clean = (await broods.run(brood)).map((slot) => ({
      record: brood[slot],
      call: host.screen.slots.call[slot],
    }));
    if (clean.length === 0) break;
    const before = sampler.executions;
    const samples = await sampler.sample(clean, 'untrained', samplesEach, context.signal);
    broods.evaluations += sampler.executions - before;
    parents = clean
      .map(({ record }, index) => ({ record, ticks: Math.min(...samples[index]) || 0 }))
      .sort((a, b) => b.ticks - a.ticks)
      .slice(0, survivors)
      .map(({ record }) => record);
    leaders.unshift(parents[0]);
  }
  sampler.untrainFully();
  return { records: [...new Set([...parents, ...leaders.slice(0, survivors)])], ...after(learnt, broods.spent) };
}
