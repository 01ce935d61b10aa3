import { cutWord, type Word } from '../../space/moves/weave.js';
import type { Random } from '../../space/random.js';
import type { Slots } from '../../target/addon.js';
import { readingsOf } from '../../timing/readings.js';
import type { Workbench } from '../workbench.js';
import type { Broods } from './broods.js';

const mostRounds = 48;
/** A word whose repetition takes a smaller share of the most steps has probably ended the run early. */
const leastShareOfSteps = 1 / 5;
/** A block that runs less often than this belongs to the start or the end, and not to the word. */
const leastRepeats = 4;

/** Which blocks repeat, and roughly how often. Words that agree in this are alike to the routine. */
function behaviourOf(slots: Slots, slot: number): string {
  return [...readingsOf(slots, slot)]
    .flatMap(([block, count]) => (count >= leastRepeats ? [block, Math.round(2 * Math.log2(count))] : []))
    .join();
}

/** Words cut from `donors` that the routine reads to the end when they are repeated: the shortest for each behaviour. */
export async function learnWords(
  bench: Workbench,
  broods: Broods,
  random: Random,
  donors: Uint8Array[],
): Promise<Word[]> {
  const { slots } = bench.host.screen;
  const learnt = new Map<string, { word: Word; steps: number }>();
  for (let round = 0; round < mostRounds; round++) {
    const cut = Array.from({ length: broods.nextSize() }, () => cutWord(bench.space, random, random.pick(donors)));
    const words = cut.filter((word) => word !== undefined);
    if (words.length === 0) break;
    for (const slot of await broods.run(words.map(({ repeated }) => repeated))) {
      const [word, behaviour] = [words[slot], behaviourOf(slots, slot)];
      const known = learnt.get(behaviour)?.word;
      // One that needs no header is more likely to start where a unit does.
      if (!known || (word.at - known.at || word.bytes.length - known.bytes.length) < 0)
        learnt.set(behaviour, { word, steps: slots.total[slot] });
    }
  }
  const most = Math.max(...[...learnt.values()].map(({ steps }) => steps));
  return [...learnt.values()].filter(({ steps }) => steps >= leastShareOfSteps * most).map(({ word }) => word);
}
