import type { Image } from '../../harness/avr/build.js';
import { firstUndefined } from '../../harness/avr/support.js';

/** What the machine must do about an instruction, besides having avr8js execute it. */
export const Step = {
  Plain: 0,
  Branch: 1,
  Jump: 2,
  /** A call, a push or a write to the stack pointer. */
  Descend: 3,
  // These avr8js gets wrong; see errata.ts.
  Cbi: 4,
  Neg: 5,
  Fmulsu: 6,
  Borrow: 7,
  ReadFlash: 8,
  /** The glue's call of the routine, and the instruction after it. */
  Enter: 9,
  Leave: 10,
  Buffer: 11,
  Reject: 12,
  Done: 13,
  // Each of the rest is a fault.
  Wild: 14,
  Unsupported: 15,
  Sleep: 16,
  Exit: 17,
  Abort: 18,
  BadIndex: 19,
  Undefined: 20,
} as const;
export type Step = (typeof Step)[keyof typeof Step];

export const flashWords = 0x10000;

type Pattern = [mask: number, bits: number];
const calls: Pattern[] = [
  [0xf000, 0xd000], // RCALL
  [0xffff, 0x9509], // ICALL
];
const longCall: Pattern = [0xfe0e, 0x940e];
const matches = (opcode: number, [mask, bits]: Pattern): boolean => (opcode & mask) === bits;

/** The encodings are those of the AVR Instruction Set Manual. The first that matches counts. */
const patterns: [Step, ...Pattern[]][] = [
  // BRHS and BRHC, since avr8js's half-carry flag is wrong; SPM; BREAK; DES; XCH and its kin; EIJMP and EICALL.
  [Step.Unsupported, [0xf807, 0xf005], [0xffef, 0x95e8], [0xffff, 0x9598], [0xff0f, 0x940b], [0xfe0c, 0x9204]],
  [Step.Unsupported, [0xfeff, 0x9419]],
  // BRBS and BRBC; CPSE; SBRC and SBRS; SBIC and SBIS.
  [Step.Branch, [0xf800, 0xf000], [0xfc00, 0x1000], [0xfc08, 0xfc00], [0xfd00, 0x9900]],
  // RJMP; JMP; IJMP; RET and RETI.
  [Step.Jump, [0xf000, 0xc000], [0xfe0e, 0x940c], [0xffff, 0x9409], [0xffef, 0x9508]],
  // PUSH, and OUT to the stack pointer's low byte, which compilers write after the high one.
  [Step.Descend, ...calls, longCall, [0xfe0f, 0x920f], [0xfe0f, 0xbe0d]],
  [Step.Cbi, [0xff00, 0x9800]],
  [Step.Neg, [0xfe0f, 0x9401]],
  [Step.Fmulsu, [0xff88, 0x0388]],
  // CPC; SBC; SBCI.
  [Step.Borrow, [0xfc00, 0x0400], [0xfc00, 0x0800], [0xf000, 0x4000]],
  // LPM, in both forms.
  [Step.ReadFlash, [0xffff, 0x95c8], [0xfe0e, 0x9004]],
  [Step.Sleep, [0xffff, 0x9588]],
];

const traps: Record<string, Step> = {
  longpole_buffer: Step.Buffer,
  longpole_reject: Step.Reject,
  longpole_done: Step.Done,
  __ubsan_handle_out_of_bounds_abort: Step.BadIndex,
  _exit: Step.Exit,
  abort: Step.Abort,
};

/** An image's code, sorted once so that the machine's loop looks at one byte for each instruction. */
export class Program {
  readonly words = new Uint16Array(flashWords).fill(0xffff);
  readonly steps = new Uint8Array(flashWords).fill(Step.Wild);
  /** At each branch, the first of its two features: not taken, then taken. */
  readonly edges = new Uint32Array(flashWords);
  readonly edgeCount: number = 0;

  constructor(readonly image: Image) {
    const { words, steps } = this;
    new Uint8Array(words.buffer).set(image.flash);
    if (image.undefinedSymbols.length > 0) steps.fill(Step.Undefined, firstUndefined / 2);
    // Vectors, PROGMEM and the tables of constructors come before the code.
    for (let pc = this.at('__dtors_end'), end = this.at('_etext'); pc < end; pc++) {
      const found = patterns.find(([, ...forms]) => forms.some((form) => matches(words[pc], form)));
      steps[pc] = found?.[0] ?? Step.Plain;
      if (steps[pc] !== Step.Branch) continue;
      this.edges[pc] = this.edgeCount;
      this.edgeCount += 2;
    }
    for (const [name, step] of Object.entries(traps)) if (image.symbols.has(name)) steps[this.at(name)] = step;
    for (const [name, { address, size }] of image.symbols) {
      if (!/^(_ZL\d+)?longpole_callv?$/.test(name)) continue;
      for (let pc = address / 2; pc < (address + size) / 2; pc++)
        if (matches(words[pc], calls[1])) steps.set([Step.Enter, Step.Leave], pc);
    }
  }

  /** The word address of a symbol in flash, or -1. */
  at(symbol: string): number {
    return (this.image.symbols.get(symbol)?.address ?? -2) / 2;
  }

  /** Whether a call ends just before this word, so that it may be a return address. */
  followsCall(pc: number): boolean {
    const { words, steps } = this;
    if (steps[pc] === Step.Wild) return false;
    return matches(words[pc - 2], longCall) || calls.some((form) => matches(words[pc - 1], form));
  }
}
