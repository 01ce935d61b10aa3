import { CPU } from 'avr8js';
import { type Image, tooBig } from '../../harness/avr/build.js';
import { addresses } from '../../harness/avr/chips.js';
import { LongpoleError } from '../../support/errors.js';
import { constantsAt, dataBytes } from './decode.js';

/** Thrown through avr8js. It is no Error, because capturing a stack costs more than most evaluations. */
export class BadAccess {
  constructor(readonly address: number) {}
}

export const registerCount = 32;
/** RAMPZ, the stack pointer and the status register are part of the core, and work. */
const coreRegisters = [0x5b, 0x5d, 0x5e, 0x5f];
const widestGap = 256;

/** An avr8js core that knows which data addresses the program may touch, and hands out the arguments' buffers. */
export class Core extends CPU {
  readonly buffers: { start: number; size: number }[] = [];
  /** The I/O registers that were ever read. No peripheral is behind them. */
  readonly registersRead = new Set<number>();
  /** The first address past the stack. */
  readonly ramEnd: number;
  /** 1 at the addresses that may always be touched. */
  readonly open = new Uint8Array(addresses.end);
  /** Where malloc keeps the end of the heap, or 0 without malloc. */
  private readonly heapEndAt: number;
  private nextBuffer = addresses.buffers;
  private bytesForThisCall = 0;
  /** What the buffers would take of the chip's RAM, and so take from its stack. */
  private reserved = 0;

  constructor(
    words: Uint16Array,
    private readonly image: Image,
  ) {
    super(words, dataBytes - addresses.ram);
    for (let value = 0; value < 256; value++) this.data[constantsAt + value] = value;
    this.ramEnd = image.ramEnd;
    this.heapEndAt = image.symbols.get('__brkval')?.address ?? 0;
    this.open.fill(1, addresses.ram, this.heapEndAt ? image.ramEnd : image.staticEnd);
    this.open.fill(1, image.recordAt, addresses.undefined);
    for (const address of coreRegisters) this.open[address] = 1;
  }

  override readData(address: number): number {
    if (this.open[address] !== 1 && this.isRegister(address)) this.registersRead.add(address);
    return this.data[address];
  }

  override writeData(address: number, value: number): void {
    if (this.open[address] !== 1) this.isRegister(address);
    this.data[address] = value;
  }

  /** For an address outside the variables and buffers: throws unless it is on the stack or an I/O register. */
  private isRegister(address: number): boolean {
    if (address > this.SP && address < this.ramEnd) return false;
    if (address >= registerCount && address < addresses.ram) return true;
    throw new BadAccess(address);
  }

  /** Whether an address is in an argument's buffer, and not in the program as well. */
  isBufferOnly(address: number): boolean {
    return address >= Math.max(addresses.buffers, this.image.flash.length) && this.open[address] === 1;
  }

  /** The 16 bits at an address, or in a pair of registers. */
  word(address: number): number {
    return this.dataView.getUint16(address, true);
  }

  /** The lowest address that the stack may use. */
  get stackFloor(): number {
    return ((this.heapEndAt && this.word(this.heapEndAt)) || this.image.staticEnd) + this.reserved;
  }

  /** Puts back the registers and the RAM, and frees the buffers. */
  restore(snapshot: Uint8Array): void {
    this.data.set(snapshot);
    this.open.fill(0, addresses.buffers, this.nextBuffer);
    this.nextBuffer = addresses.buffers;
    this.buffers.length = this.bytesForThisCall = this.reserved = this.cycles = 0;
  }

  /** A caller would reuse its buffers, so those of one call do not crowd the next. */
  endCall(): void {
    this.bytesForThisCall = 0;
  }

  /** `longpole_buffer` of native/glue.h. */
  makeBuffer(contents: number, size: number, alignment: number): number {
    const { chip, staticEnd, ramEnd, recordAt } = this.image;
    this.bytesForThisCall += size;
    this.reserved = Math.max(this.reserved, this.bytesForThisCall);
    if (staticEnd + this.reserved >= ramEnd) {
      const needed = staticEnd - addresses.ram + this.reserved;
      throw tooBig(chip, 'The arguments and variables take', needed, 'ram', 'Shorten the arrays with --input');
    }
    // Gaps narrow as the addresses run out, which takes hundreds of buffers.
    const gap = Math.min(widestGap, 1 + ((recordAt - this.nextBuffer) >> 8));
    const start = Math.ceil((this.nextBuffer + gap) / alignment) * alignment;
    if (start + size >= recordAt) {
      const room = Math.floor((recordAt - addresses.buffers) / 1024);
      throw new LongpoleError('limit', `The buffers of one input's calls take more than ${room} KB. Lower --calls.`);
    }
    if (contents) this.data.copyWithin(start, contents, contents + size);
    else this.data.fill(0, start, start + size);
    this.open.fill(1, start, start + size);
    this.buffers.push({ start, size });
    this.nextBuffer = start + size;
    return start;
  }
}
