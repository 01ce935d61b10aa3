import type { InputShape } from '../space/shape.js';

export interface Source {
  /** Absolute. */
  path: string;
  language: 'c' | 'c++';
  /** The driver that compiles this file, such as `gcc` or `clang++`. */
  compiler: string;
  /** `-O2`, then the flags from compile_commands.json, then the user's. Relative paths in them start at `cwd`. */
  flags: string[];
  cwd: string;
}

/** A routine as read from the user's description and code: plain data, so it can be cached and sent to workers. */
export interface Subject {
  name: string;
  /** The function's name as the user's code spells it. */
  fn: string;
  /** Where the function is defined. */
  location: { file: string; line: number };
  /** The first one defines the function. */
  sources: Source[];
  /** Flags for the link, `-l` and `-L` among them; relative paths start at the first source's `cwd`. */
  linkFlags: string[];
  /** The first line of the compiler's `--version`. */
  compilerVersion: string;
  shape: InputShape;
  /** Each length that was guessed, as the `--input` options that would state it. */
  guesses: string[];
  /** Changes whenever the preprocessed sources, flags, compiler or description do. */
  fingerprint: string;
}
