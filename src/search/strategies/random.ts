import { defineStrategy } from '../strategy.js';

export const randomSearch = defineStrategy({
  summary: 'Independent random inputs: the baseline that any search must beat.',
  parameters: {
    draw: {
      about: 'Whether values are equally likely, or lean to the ends of their domains.',
      choices: ['uniform', 'boundaries'],
    },
  },
  create: ({ space, random }, { draw }) => ({
    ask(records, limit) {
      for (let i = 0; i < limit; i++) {
        if (draw === 'uniform') space.drawUniform(records, i * space.stride, random);
        else space.draw(records, i * space.stride, random);
      }
      return limit;
    },
    tell() {},
  }),
});
