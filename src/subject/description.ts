/** One `PLACE=DOMAIN`. */
export interface InputDescription {
  place: string;
  domain: string;
  /** Where the user wrote it, such as `longpole.yaml:12`, for the front of an error message. */
  origin?: string;
}

/** What the user said about a routine, by flags or in a config file, already validated and split into words. */
export interface Description {
  name: string;
  /** Absolute; relative paths in `cflags` start here. */
  cwd: string;
  /** Absolute. */
  sources: string[];
  fn: string;
  inputs: InputDescription[];
  setup?: string;
  require?: string;
  calls?: number;
  cc?: string;
  /** The AVR that the routine is built for, in place of this machine. */
  mcu?: string;
  cflags: string[];
  /** Absolute path of a compile_commands.json. */
  compileCommands?: string;
}
