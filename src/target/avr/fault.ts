import { existsSync } from 'node:fs';
import type { Image } from '../../harness/avr/build.js';
import { addresses, chips } from '../../harness/avr/chips.js';
import { undefinedStride } from '../../harness/avr/support.js';
import { locate } from '../../harness/locate.js';
import type { Location } from '../../harness/module.js';
import type { Finding } from '../../result/schema.js';
import { describeBufferOverrun, describeUndefined } from '../fault-text.js';
import { type Core, registerCount } from './core.js';
import type { Program } from './program.js';

export interface Fault {
  cause: 'access' | 'flash' | 'jump' | 'stack' | 'instruction' | 'sleep' | 'exit' | 'abort' | 'index' | 'hang';
  pc: number;
  /** The address, the opcode, the exit status, the index or the cycles, as the cause has it. */
  value: number;
  isInCall: boolean;
  /** The calls that seem to be under way, innermost first. */
  callers: number[];
  /** The argument next to a bad address. */
  buffer?: { start: number; size: number };
  /** The type of the array that an index left. */
  arrayType?: string;
}

const mostCallers = 6;
/** How far from a buffer an address is still blamed on it. */
const bufferReach = 256;

/** AVR code keeps no chain of frames, so these are the words on the stack that could be return addresses. */
function callersOf(program: Program, { data, SP }: Core): number[] {
  const callers: number[] = [];
  for (let at = SP + 1; at + 1 < program.image.ramEnd && callers.length < mostCallers; at++) {
    const pc = (data[at] << 8) | data[at + 1];
    if (program.followsCall(pc)) callers.push(pc - 1);
  }
  return callers;
}

/** Reads the arguments of the sanitizer's handler: a place, the types of the array and the index, and the index. */
function badIndex(core: Core): Pick<Fault, 'value' | 'arrayType'> {
  const [arrayType, indexType] = [6, 8].map((offset) => core.word(core.word(24) + offset));
  const name = core.data.subarray(arrayType + 4);
  const [bits, isSigned] = [2 ** (core.word(indexType + 2) >> 1), core.word(indexType + 2) & 1];
  // Versions of gcc differ in how they pass an index that is wider than a pointer.
  const value =
    bits > 16 ? Number.NaN : Number((isSigned ? BigInt.asIntN : BigInt.asUintN)(bits, BigInt(core.word(22))));
  return { value, arrayType: Buffer.from(name.subarray(0, name.indexOf(0))).toString() };
}

/** Adds what must be read from the core before the next input runs. */
export function faultAt(program: Program, core: Core, fault: Omit<Fault, 'callers'>): Fault {
  const { cause, value } = fault;
  const away = ({ start, size }: { start: number; size: number }): number =>
    value < start ? start - value : value - start - size;
  const [buffer] = cause === 'access' ? core.buffers.toSorted((a, b) => away(a) - away(b)) : [];
  return {
    ...fault,
    callers: callersOf(program, core),
    ...(buffer && away(buffer) <= bufferReach && { buffer }),
    ...(cause === 'index' && badIndex(core)),
  };
}

const hex = (value: number): string => `0x${value.toString(16).padStart(4, '0')}`;
type Described = Pick<Finding, 'kind' | 'message'>;

function describeAccess({ value: address, buffer, isInCall }: Fault, image: Image): Described {
  if (buffer) {
    return { kind: 'overrun', message: describeBufferOverrun({ amount: address - buffer.start, size: buffer.size }) };
  }
  const { undefinedSymbols, chip } = image;
  const symbol =
    undefinedSymbols[Math.floor((address - addresses.undefined) / undefinedStride(undefinedSymbols.length))];
  if (symbol) return { kind: 'undefined-symbol', message: describeUndefined(symbol) };
  const who = isInCall ? 'The routine' : 'Writing the inputs or running --setup';
  if (address >= 0 && address < registerCount) return { kind: 'crash', message: `${who} used a null pointer.` };
  const where =
    address > 0 && address < image.ramEnd
      ? 'past the variables and below the stack'
      : `outside the ${chips[chip].title}'s RAM`;
  return { kind: 'crash', message: `${who} used the address ${hex(address & 0xffff)}, which is ${where}.` };
}

export function describeFault(fault: Fault, image: Image): Described {
  const { cause, value, isInCall } = fault;
  const { title, ram } = chips[image.chip];
  const who = isInCall ? 'The routine' : 'The set-up';
  const crash = (message: string): Described => ({ kind: 'crash', message });
  switch (cause) {
    case 'access':
      return describeAccess(fault, image);
    case 'jump':
      return crash(
        value === 0
          ? `${who} jumped to address 0, as a null function pointer does. The chip would restart.`
          : `${who} made a wild jump to ${hex(2 * value)}, through a bad function pointer or return address.`,
      );
    case 'stack':
      return crash(
        `${who}'s stack ran into the variables, arguments or heap: together they need more than the ${title}'s ` +
          `${ram.toLocaleString('en')} bytes of RAM.`,
      );
    case 'instruction':
      return crash(`${who} reached the instruction ${hex(value)}, which the simulator cannot run faithfully.`);
    case 'flash':
      return crash(
        `${who} read an argument as program memory, and inputs lie in RAM. ` +
          'Describe that pointer as setup, and point it at PROGMEM data in --setup.',
      );
    case 'abort':
      return crash(`${who} called abort, as a failed assert does.`);
    case 'exit':
      return { kind: 'exit', message: `${who} called exit(${value}).` };
    case 'index':
      return {
        kind: 'overrun',
        message: `${Number.isNaN(value) ? 'An index' : `Index ${value}`} is outside an array of type ${fault.arrayType}.`,
      };
    case 'sleep':
      return { kind: 'hang', message: `${who} went to sleep, and no interrupt is simulated to wake it.` };
    case 'hang':
      return {
        kind: 'hang',
        message:
          `${who} did not finish within ${value.toLocaleString('en')} cycles. ` +
          'If it is only slow, raise --call-timeout or narrow the inputs.',
      };
  }
}

/** The innermost line of the user's own, since a fault in the C library is its caller's. */
export async function locateFault({ pc, callers }: Fault, image: Image): Promise<Location | undefined> {
  for (const word of [pc, ...callers]) {
    const location = await locate(image, 2 * word);
    if (location && (existsSync(location.file) || /(^|\/)--\w+$/.test(location.file))) return location;
  }
  return undefined;
}
