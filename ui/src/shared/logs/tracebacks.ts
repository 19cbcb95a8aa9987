// Joins the lines of a Python or Node.js traceback, which stderr gives one by one, into one entry.

import type { Line } from "./lines";

export type Entry = Line & { isTraceback?: boolean };

const PYTHON_START = /Traceback \(most recent call last\)|^ {2}File ".*", line \d+/;
const PYTHON_LINK = /^\s*(During handling of the above|The above exception was the direct)/;
const EXCEPTION = /^\s*[A-Za-z_][\w.]*(: |:?$)/;
const NODE_FRAME = /^\s+at .*(:\d+:\d+|<anonymous>|native)/m;
const NODE_REST = /^(\s|[}\]]|Node\.js v)/;
const CARET = /^\s*\^+$/;

type Block = { lines: Line[]; place: number; state: "python" | "boxed" | "closed" | "node" };

export function joinTracebacks(lines: Line[]): Entry[] {
  const entries: Entry[] = [];
  const blocks: Block[] = [];
  let open: Block | undefined;
  for (const line of lines) {
    if (line.isStderr && open && continuesBlock(open, line.plain)) {
      open.lines.push(line);
      continue;
    }
    if (line.isStderr) open = undefined;
    const state = startOf(line);
    if (!state) {
      entries.push(line);
      continue;
    }
    const head = state === "node" && line.isStderr ? takeHead(entries, blocks.at(-1)) : [];
    const block = { lines: [...head, line], place: entries.push(line) - 1, state };
    blocks.push(block);
    if (line.isStderr) open = block;
  }
  for (const { lines, place } of blocks) entries[place] = joined(lines);
  return entries;
}

function startOf({ plain }: Line): "python" | "node" | undefined {
  if (PYTHON_START.test(plain)) return "python";
  return plain.includes("at ") && NODE_FRAME.test(plain) ? "node" : undefined;
}

/** Whether the line belongs to the block, whose state it moves on. */
function continuesBlock(block: Block, text: string): boolean {
  if (block.state === "node") return NODE_REST.test(text);
  if (block.state === "closed") {
    if (!PYTHON_LINK.test(text)) return false;
    block.state = "python";
    return true;
  }
  // Rich draws a box around the frames, and names the exception below it, however far indented.
  if (/^\s*╰─+╯$/.test(text)) block.state = "boxed";
  else if ((block.state === "boxed" || /^\S/.test(text)) && EXCEPTION.test(text))
    block.state = "closed";
  else return /^[\s│╭]/.test(text) || PYTHON_START.test(text);
  return true;
}

/** Node.js prints the error above its frames, and above an uncaught one the source with a caret. */
function takeHead(entries: Entry[], last: Block | undefined): Line[] {
  const wanted = CARET.test(entries.at(-2)?.plain ?? "") ? 4 : 1;
  const isFree = (place: number) => entries[place]?.isStderr && place > (last?.place ?? -1);
  let from = entries.length;
  while (entries.length - from < wanted && isFree(from - 1)) from -= 1;
  return entries.splice(from);
}

function joined(lines: Line[]): Entry {
  const indent = lines.reduce((least, { plain }) => Math.min(least, plain.search(/\S|$/)), 200);
  const margin = new RegExp(`^ {0,${indent}}`);
  const join = (part: "text" | "plain" | "sought") =>
    lines.map((line) => line[part].replace(margin, "")).join("\n");
  const [first] = lines as [Line];
  const whole = { text: join("text"), plain: join("plain"), sought: join("sought") };
  return { ...first, ...whole, tag: "error", level: "error", isTraceback: true };
}
