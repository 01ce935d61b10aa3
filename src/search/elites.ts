export interface Elite {
  record: Uint8Array;
  cost: number;
}

const MOST_ELITES = 8;

/** Inputs are alike when they differ in at most this share of the bytes that either uses. */
const ALIKE = 0.25;
/** Of a larger input, a sample is compared. */
const MOST_COMPARED = 4096;

function alike(kept: Uint8Array, records: Uint8Array, at: number): boolean {
  let used = 0;
  let different = 0;
  // An odd step visits every byte of a wider element.
  const step = Math.floor(kept.length / MOST_COMPARED) | 1;
  for (let i = 0; i < kept.length; i += step) {
    if ((kept[i] | records[at + i]) !== 0) used++;
    if (kept[i] !== records[at + i]) different++;
  }
  return different <= used * ALIKE;
}

/** A handful of the best inputs, no two alike, so that the final measurement has real alternatives to compare. */
export class Elites {
  /** Lowest cost first; among equals, the one found first. */
  members: Elite[] = [];

  constructor(private readonly stride: number) {}

  offer(records: Uint8Array, at: number, cost: number): void {
    const { members } = this;
    if (members.length === MOST_ELITES && cost >= members[MOST_ELITES - 1].cost) return;
    if (members.some((member) => member.cost <= cost && alike(member.record, records, at))) return;
    const others = members.filter((member) => member.cost <= cost || !alike(member.record, records, at));
    others.push({ record: records.slice(at, at + this.stride), cost });
    this.members = others.sort((a, b) => a.cost - b.cost).slice(0, MOST_ELITES);
  }
}
