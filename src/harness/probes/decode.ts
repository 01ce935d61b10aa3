import { isUtf8 } from 'node:buffer';

/**
 * A preprocessed unit as text. Bytes that are not UTF-8, such as a degree sign saved in Latin-1, become octal escapes,
 * so that the literals which hold them keep their values and lengths.
 */
export function decodeUnit(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\xff]/g, (byte) => `\\${byte.charCodeAt(0).toString(8)}`);
}
