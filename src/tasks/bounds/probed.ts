import type { Instrumenter } from '../../harness/module.js';
import { stepsObjective } from '../../objectives/steps.js';
import type { Finding } from '../../result/schema.js';
import type { Objective } from '../../search/objective.js';
import type { Subject } from '../../subject/subject.js';
import type { TaskContext } from '../context.js';
import { faultFindings, faultNotes } from '../findings.js';
import type { Routine } from '../options.js';
import { type Workbench, withWorkbench } from '../workbench.js';

/** A build with probes, on the host or on a simulated chip. */
export interface ProbedBench<Data> extends Pick<Workbench, 'routine' | 'context' | 'space'> {
  /** What the instrumenter returned. */
  data: Data;
  /** Rewards more work, and gives probe `p` as the feature `firstProbe + p`. */
  objective: Objective;
  firstProbe: number;
  findings(): Promise<Finding[]>;
  notes(): string[];
  /** Every input so far ran to its end and was counted in full. */
  isSure(): boolean;
}

const boardNote =
  "Loops and recursion were counted on the host, with the host's type sizes: a rig reports only cycles and stack.";

export async function withProbes<Value, Data>(
  routine: Routine,
  context: TaskContext,
  { subject, instrument }: { subject: Subject; instrument: Instrumenter<Data> },
  use: (bench: ProbedBench<Data>) => Promise<Value>,
): Promise<Value> {
  const { target } = routine;
  if (target?.kind === 'chip') {
    const { ChipBench } = await import('../target/chip.js');
    return use(await (await ChipBench.open(routine, context, subject, target.chip)).probed(instrument));
  }
  const onHost = (bench: Workbench<Data>): Promise<Value> => {
    const { host, space } = bench;
    const { triage } = host.screen;
    return use({
      ...{ routine, context, space, data: host.countedModule.data },
      objective: stepsObjective(host, 'worst'),
      firstProbe: host.countedModule.blocks.length,
      findings: () => faultFindings(bench, true),
      notes: () => [...faultNotes(host), ...(target ? [boardNote] : [])],
      isSure: () => triage.doubtful + triage.undercounted === 0,
    });
  };
  return withWorkbench(routine, context, onHost, { subject, instrument, metered: false });
}
