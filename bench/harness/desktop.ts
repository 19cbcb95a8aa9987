// A display, window manager, bus and home folder, like those of tests/support/desktop.rs.

import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { start, until } from "./processes.ts";

const SCREEN = { width: 1440, height: 960, bytesPerPixel: 4 };
/** It lies in the overview's lanes, clear of the pointer and of any scroll bar. */
const PATCH = { left: 380, top: 400, width: 200, height: 70 };

/** It names no service folder, so the bus starts no keyring and no portal. */
const BUS = `<busconfig>
  <type>session</type>
  <listen>unix:tmpdir=/tmp</listen>
  <policy context="default">
    <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
  </policy>
</busconfig>`;

const home = mkdtempSync(join(tmpdir(), "taskwatch-bench-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));

/** All that a process inherits. */
export const env: NodeJS.ProcessEnv = {
  PATH: process.env.PATH,
  LANG: "C.UTF-8",
  HOME: home,
  XDG_RUNTIME_DIR: home,
  DBUS_SESSION_BUS_ADDRESS: `unix:path=${home}/bus`,
  GDK_BACKEND: "x11",
  GSETTINGS_BACKEND: "memory",
  NO_AT_BRIDGE: "1",
  // Xvfb has no GPU, and emulating one makes every frame several times slower.
  WEBKIT_DISABLE_COMPOSITING_MODE: "1",
};

export async function startDesktop() {
  writeFileSync(join(home, "bus.conf"), BUS);
  const address = `--address=${env.DBUS_SESSION_BUS_ADDRESS}`;
  const bus = start(["dbus-daemon", "--config-file=bus.conf", "--print-address", address], env);
  await until("the bus", () => bus.output.includes("unix:"));

  const screen = ["-screen", "0", `${SCREEN.width}x${SCREEN.height}x24`, "-fbdir", home];
  const x = start(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", ...screen], env);
  env.DISPLAY = `:${await until("Xvfb", () => /^(\d+)\n/m.exec(x.output)?.[1])}`;

  const openbox = start(["openbox", "--startup", "echo managing"], env);
  await until("openbox", () => openbox.output.includes("managing\n"));
}

export function newFolder(): string {
  return mkdtempSync(join(home, "data-"));
}

/** The pixels of one patch of the screen, from the XWD file in which Xvfb keeps them. */
export function readPatch(): Buffer {
  const file = openSync(join(home, "Xvfb_screen0"), "r");
  const read = (position: number, length: number) => {
    const bytes = Buffer.alloc(length);
    readSync(file, bytes, { position });
    return bytes;
  };
  const header = read(0, 80);
  const pixels = header.readUInt32BE(0) + 12 * header.readUInt32BE(76);
  const lines = Array.from({ length: PATCH.height }, (_, line) => {
    const first = (PATCH.top + line) * SCREEN.width + PATCH.left;
    return read(pixels + first * SCREEN.bytesPerPixel, PATCH.width * SCREEN.bytesPerPixel);
  });
  closeSync(file);
  return Buffer.concat(lines);
}
