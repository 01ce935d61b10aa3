import { basename } from 'node:path';
import { LongpoleError } from '../../support/errors.js';
import type { Description } from '../description.js';

/** For a routine that runs on an AVR: the same description, with the chip's compiler and flags. */
export function withChipCompiler(description: Description): Description {
  const { mcu, cc, cflags } = description;
  if (mcu === undefined) return description;
  const other = cflags.find((flag) => flag.startsWith('-mmcu=') && flag !== `-mmcu=${mcu}`);
  if (other) throw new LongpoleError('usage', `--cflags has ${other}, and --target is ${mcu}. Remove ${other}.`);
  // The glue for C++ needs more than avr-gcc 5's default of C++98.
  const ours = [`-mmcu=${mcu}`, '-std=gnu++14'];
  return { ...description, cc: cc && basename(cc).includes('avr') ? cc : 'avr-gcc', cflags: [...ours, ...cflags] };
}
