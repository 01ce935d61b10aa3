import Table from 'cli-table3';
import picocolors from 'picocolors';

export interface TextStyle {
  colour: boolean;
  columns: number;
}

export const plainStyle: TextStyle = { colour: false, columns: 100 };

export function paintOf({ colour }: TextStyle): ReturnType<typeof picocolors.createColors> {
  return picocolors.createColors(colour);
}

export function indented(lines: string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

const borderParts = ['top', 'bottom'].flatMap((edge) => [edge, `${edge}-left`, `${edge}-mid`, `${edge}-right`]);
const noBorders = Object.fromEntries(
  [...borderParts, 'left', 'left-mid', 'mid', 'mid-mid', 'right', 'right-mid'].map((part) => [part, '']),
);

/** Aligned columns. `alignment` has an `l` or an `r` for each. */
export function table(rows: string[][], alignment: string): string[] {
  const layout = new Table({
    chars: { ...noBorders, middle: '  ' },
    style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [] },
    colAligns: [...alignment].map((side) => (side === 'r' ? 'right' : 'left')),
  });
  layout.push(...rows);
  return layout
    .toString()
    .split('\n')
    .map((line) => line.trimEnd());
}
