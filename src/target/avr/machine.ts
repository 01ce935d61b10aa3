import { avrInstruction } from 'avr8js';
import type { Image } from '../../harness/avr/build.js';
import { LongpoleError } from '../../support/errors.js';
import { BadAccess, Core } from './core.js';
import { decode, decodedLength, Op } from './decode.js';
import { borrow, cbi, fmulsu, neg } from './errata.js';
import { describeFault, type Fault, faultAt } from './fault.js';
import { Program, Step } from './program.js';
import { EdgeCounts, sprint } from './sprint.js';

/** `paused` means that the cycles it was given are spent. */
export type Stop = 'finished' | 'rejected' | 'paused' | Fault;

const mostBootCycles = 100_000_000;
const doubleBytes = 4;

/** Runs an image's inputs, one at a time, and says what the routine's calls cost. */
export class Machine {
  readonly program: Program;
  readonly core: Core;
  /** Of the dearest call: from the routine's first instruction to the end of its return. */
  cycles = 0;
  dearestCall = 0;
  /** Of the deepest call, its return address included. */
  stackBytes = 0;
  deepestCall = 0;
  /** How far a rejected input is from meeting the precondition. */
  distance = 0;
  isInCall = false;
  /** The most times that one call took each edge. */
  readonly taken: EdgeCounts;
  private readonly takenInCall: EdgeCounts;
  private readonly decoded: Int32Array;
  private sprints = false;
  private calls = 0;
  /** The cycle at which the present call began, or the glue's work between calls. */
  private since = 0;
  private stackAtCall = 0;
  private lowestStack = 0;
  /** Where the last jump, call or return was. */
  private from = 0;
  private readonly snapshot: Uint8Array;
  private readonly entry: number;

  constructor(readonly image: Image) {
    const program = new Program(image);
    this.program = program;
    this.core = new Core(program.words, image);
    this.taken = new EdgeCounts(program.edgeCount);
    this.takenInCall = new EdgeCounts(program.edgeCount);
    this.decoded = decode(program);

    // The start-up code runs once. From then on, reaching the reset vector or `main` is a fault.
    const main = program.at('__wrap_main');
    program.steps[main] = Step.Done;
    avrInstruction(this.core);
    const stop = this.resume(mostBootCycles);
    if (stop !== 'finished') {
      const why = typeof stop === 'object' ? describeFault(stop, image).message : 'They did not finish.';
      throw new LongpoleError('target', `The start-up code and constructors failed before any call. ${why}`);
    }
    program.steps[main] = Step.Wild;
    this.entry = main + 1;
    this.snapshot = this.core.data.slice(0, image.ramEnd);
  }

  /** Of the present call, or of the glue's work before it. */
  get elapsed(): number {
    return this.core.cycles - this.since;
  }

  /** Returns the chip to its state at the start of `main`, with this input to run, by sprint.ts or by avr8js alone. */
  load(record: Uint8Array, sprints: boolean): void {
    const { core } = this;
    this.sprints = sprints;
    core.restore(this.snapshot);
    core.data.set(record, this.image.recordAt);
    core.pc = this.entry;
    this.taken.clear();
    this.cycles = this.stackBytes = this.calls = this.since = 0;
    this.isInCall = false;
  }

  /** Runs for about this many cycles more. `watch` is called before each instruction, and makes it far slower. */
  resume(cycles: number, watch?: (pc: number) => void): Stop {
    try {
      return this.loop(this.core.cycles + cycles, watch);
    } catch (error) {
      if (error instanceof BadAccess) return this.fault('access', this.core.pc, error.address);
      throw error;
    }
  }

  fault(cause: Fault['cause'], pc: number, value = 0): Fault {
    return faultAt(this.program, this.core, { cause, pc, value, isInCall: this.isInCall });
  }

  probe(index: number): number {
    return this.core.dataView.getFloat32(this.probesAt + index * doubleBytes, true);
  }

  private get probesAt(): number {
    return this.image.symbols.get('longpole_probes')?.address ?? 0;
  }

  /** Every loop has a branch, a jump or a call in it, so only those look at the time. */
  private loop(until: number, watch?: (pc: number) => void): Stop {
    const { core, decoded, takenInCall } = this;
    const { steps, edges } = this.program;
    const sprints = this.sprints && !watch;
    for (;;) {
      if (sprints && decoded[core.pc * decodedLength] > Op.None) sprint(core, decoded, edges, takenInCall, until);
      const { pc } = core;
      const step = steps[pc];
      watch?.(pc);
      if (step === Step.Plain) {
        avrInstruction(core);
        continue;
      }
      if (step === Step.Branch) {
        avrInstruction(core);
        takenInCall.add(edges[pc] + (core.pc === pc + 1 ? 0 : 1));
      } else if (step === Step.Borrow) {
        borrow(core);
        continue;
      } else if (step === Step.Jump) {
        this.from = pc;
        avrInstruction(core);
      } else if (step === Step.Descend) {
        this.from = pc;
        avrInstruction(core);
        const stack = core.SP;
        if (stack < this.lowestStack) this.lowestStack = stack;
        // A frame larger than the stack pointer wraps around.
        if (stack + 1 < core.stackFloor || stack >= this.image.ramEnd) return this.fault('stack', pc);
      } else {
        const stop = this.rareStep(step, pc);
        if (stop) return stop;
      }
      if (core.cycles >= until) return 'paused';
    }
  }

  private rareStep(step: number, pc: number): Stop | undefined {
    const { core } = this;
    // Arguments lie in pairs of registers, from r24 downwards.
    switch (step) {
      case Step.Cbi:
        return void cbi(core);
      case Step.Neg:
        return void neg(core);
      case Step.Fmulsu:
        return void fmulsu(core);
      case Step.ReadFlash:
        return core.isBufferOnly(core.word(30)) ? this.fault('flash', pc) : void avrInstruction(core);
      case Step.Enter:
        return void this.enter();
      case Step.Leave:
        return this.isInCall && core.SP === this.stackAtCall ? void this.leave() : this.fault('jump', this.from, pc);
      case Step.Buffer:
        core.dataView.setUint16(24, core.makeBuffer(core.word(24), core.word(22), core.word(20)), true);
        return void avrInstruction(core);
      case Step.Reject:
        this.distance = core.dataView.getFloat32(22, true);
        return 'rejected';
      case Step.Done:
        return this.isInCall ? this.fault('jump', this.from, pc) : 'finished';
      case Step.Unsupported:
        return this.fault('instruction', pc, core.progMem[pc]);
      case Step.Sleep:
        return this.fault('sleep', pc);
      case Step.Exit:
        return this.fault('exit', this.from, core.dataView.getInt16(24, true));
      case Step.Abort:
        return this.fault('abort', this.from);
      case Step.BadIndex:
        return this.fault('index', this.from);
      case Step.Undefined:
        return this.fault('access', this.from, (2 * pc) & 0xffff);
      default:
        return this.fault('jump', this.from, pc);
    }
  }

  private enter(): void {
    const { core, image } = this;
    if (this.calls === 0 && image.probeCount > 0)
      core.data.fill(0, this.probesAt, this.probesAt + image.probeCount * doubleBytes);
    this.takenInCall.clear();
    this.stackAtCall = core.SP;
    avrInstruction(core);
    this.lowestStack = core.SP;
    this.since = core.cycles;
    this.isInCall = true;
  }

  private leave(): void {
    const { core, elapsed } = this;
    if (elapsed > this.cycles) {
      this.cycles = elapsed;
      this.dearestCall = this.calls;
    }
    if (this.stackAtCall - this.lowestStack > this.stackBytes) {
      this.stackBytes = this.stackAtCall - this.lowestStack;
      this.deepestCall = this.calls;
    }
    this.taken.raiseTo(this.takenInCall);
    this.calls++;
    this.since = core.cycles;
    this.isInCall = false;
    core.endCall();
    avrInstruction(core);
  }
}
