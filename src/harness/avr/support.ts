import { addresses } from './chips.js';

export interface Support {
  recordAt: number;
  probeCount: number;
  undefinedSymbols: string[];
}

/** Of each undefined symbol's share of the addresses. */
export function undefinedStride(count: number): number {
  return 2 * Math.floor((addresses.end - addresses.undefined) / 2 / Math.max(1, count));
}

/** Called, this is an address near the end of the largest flash; read, it is cut to 16 bits. Either way it faults. */
export const firstUndefined = 0x10000 + addresses.undefined;

const label = (name: string): string => `.global ${name}\n${name}:`;

/**
 * What stands in for `main` and for the runner of native/glue.h. The simulator does the work of each label that only
 * returns, so none of it takes the chip's time or stack.
 */
export function supportAssembly({ recordAt, probeCount, undefinedSymbols }: Support): string {
  const stride = undefinedStride(undefinedSymbols.length);
  return `
.text
${label('__wrap_main')}
  nop
  ldi r24, lo8(${recordAt})
  ldi r25, hi8(${recordAt})
  ldi r22, lo8(.Lhost)
  ldi r23, hi8(.Lhost)
  call longpole_run
; With -mrelax, a return here would turn the call into a jump.
${label('longpole_done')} nop
${label('longpole_buffer')} ret
${label('longpole_reject')} ret
${label('__ubsan_handle_out_of_bounds_abort')} ret
.Lmeasure:
  movw r30, r24
  ijmp

.data
.global __do_copy_data
.Lhost: .word gs(longpole_buffer), gs(.Lmeasure), gs(longpole_reject)

.section .bss
.global __do_clear_bss
${label('longpole_probes')}
${probeCount > 0 ? `.skip ${probeCount * 4}` : ''}

${undefinedSymbols.map((name, i) => `.global ${name}\n.set ${name}, ${firstUndefined + i * stride}`).join('\n')}
`;
}
