// Stands in for an Arduino Uno on a serial port, so that the example runs with no hardware. For a real board, flash
// firmware.c, and make `exchange` write to the port and read from it.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AVRTimer, AVRUSART, avrInstruction, CPU, timer1Config, usart0Config } from 'avr8js';

export const hertz = 16_000_000;

function buildFirmware() {
  const sources = ['firmware.c', '../insertion_sort.c'].map((name) => fileURLToPath(new URL(name, import.meta.url)));
  const folder = mkdtempSync(join(tmpdir(), 'rig-'));
  try {
    execFileSync('avr-gcc', ['-mmcu=atmega328p', '-O2', ...sources, '-o', 'firmware.elf'], { cwd: folder });
    execFileSync('avr-objcopy', ['-O', 'binary', 'firmware.elf', 'firmware.bin'], { cwd: folder });
    return readFileSync(join(folder, 'firmware.bin'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const flash = new Uint8Array(32 * 1024);
flash.set(buildFirmware());
const cpu = new CPU(new Uint16Array(flash.buffer), 2048);
new AVRTimer(cpu, timer1Config);
const port = new AVRUSART(cpu, usart0Config, hertz);

/** Sends bytes to the board, and waits for this many back. */
export async function exchange(request, count) {
  const answer = [];
  port.onByteTransmit = (byte) => answer.push(byte);
  for (let sent = 0; answer.length < count; cpu.tick()) {
    if (sent < request.length && port.rxEnable && !port.rxBusy) port.writeByte(request[sent++]);
    avrInstruction(cpu);
  }
  return Buffer.from(answer);
}
