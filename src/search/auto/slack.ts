import type { Column } from '../../space/columns.js';
import type { Mutator } from '../../space/moves/mutator.js';
import type { Random } from '../../space/random.js';

const MOST_PLACES = 16;
/** Of the moves that are about one element. */
const SHARE = 0.4;

/**
 * Elements that could lately be changed without loss, and so do not pull their weight yet. Late in a climb they are a
 * few among many, and a move that picks its element by chance nearly always spoils one that does.
 */
export class Slack {
  private readonly columns: Column[] = [];
  private readonly indices: number[] = [];
  /** For each child of the batch, the element that was changed, if only one was. */
  private readonly changedColumns: (Column | undefined)[] = [];
  private readonly changedIndices: number[] = [];

  constructor(
    private readonly mutator: Mutator,
    private readonly random: Random,
  ) {}

  clear(): void {
    this.columns.length = this.indices.length = 0;
  }

  /** Now and then applies a move to one of these elements, and says whether it did. */
  takeUp(move: number, records: Uint8Array, base: number): boolean {
    const { mutator, random, columns } = this;
    if (move >= mutator.elementMoves || columns.length === 0 || !random.chance(SHARE)) return false;
    const place = random.below(columns.length);
    mutator.applyAt(move, columns[place], this.indices[place], records, base);
    return true;
  }

  /** Notes the element that `move` has just changed, if it is about one. */
  noteChild(child: number, move: number): void {
    const { edit, elementMoves } = this.mutator;
    this.changedColumns[child] = move < elementMoves && edit.count > 1 ? edit.column : undefined;
    this.changedIndices[child] = edit.from;
  }

  noteScore(child: number, lost: boolean): void {
    const { columns, indices } = this;
    const column = this.changedColumns[child];
    if (!column) return;
    const index = this.changedIndices[child];
    let place = 0;
    while (place < columns.length && (indices[place] !== index || columns[place] !== column)) place++;
    if (lost && place < columns.length) {
      columns.splice(place, 1);
      indices.splice(place, 1);
    } else if (!lost && place === columns.length) {
      if (place === MOST_PLACES) place = this.random.below(MOST_PLACES);
      columns[place] = column;
      indices[place] = index;
    }
  }
}
