/** Sizes in bytes. Both chips have the same core: a 16-bit program counter, and SRAM from 0x100. */
export const chips = {
  atmega328p: { title: 'ATmega328P', flash: 32 * 1024, ram: 2048 },
  atmega128: { title: 'ATmega128', flash: 128 * 1024, ram: 4096 },
};

export type ChipName = keyof typeof chips;

/**
 * The simulator's data addresses. Past the chip's own RAM lie things that it does not have: room for builds with
 * checks or probes, the arguments' buffers with gaps between them, the record, and the symbols that nothing defines.
 */
export const addresses = { ram: 0x100, buffers: 0x4000, undefined: 0xe000, end: 0x10000 };

/** The record ends where the undefined symbols start, and leaves the buffers at least 8 KB. */
export const mostRecordBytes = 32 * 1024;
