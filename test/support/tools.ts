import { spawnSync } from 'node:child_process';

/** Whether the optional programs that a test needs are here. In CI they must be, so there the test runs and fails. */
export function isInstalled(...programs: string[]): boolean {
  return Boolean(process.env.CI) || programs.every((program) => !spawnSync(program, ['--version']).error);
}
