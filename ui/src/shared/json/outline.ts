// A JSON document as rows, one to a value or a closing bracket. It is cut from the text and never
// parsed into values, so digits, the order of keys and repeated keys all stay as they were sent.

export type Outline = {
  /** The rows, a line each, without indentation. */
  text: string;
  /** Where each row starts in `text`, and then where one more would. */
  starts: Uint32Array;
  depths: Uint32Array;
  /** For a row that opens, the one that closes it, and the other way round. Else the row itself. */
  partners: Uint32Array;
};

/** Deeper rows are indented no further, or a nest of brackets would take quadratic room. */
const DEEPEST_INDENT = 64;

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** `json` must be valid. */
export function outlineJson(json: string): Outline {
  const source = unescapeLetters(json);
  const lines: string[] = [];
  const depths: number[] = [];
  const partners: number[] = [];
  const open: number[] = [];
  let line = "";

  function endLine() {
    if (line === "") return;
    partners.push(lines.length);
    depths.push(open.length);
    lines.push(line);
    line = "";
  }

  const token = /"|[[{]\s*[\]}]|[[\]{},:]|[^\s[\]{},:]+/g;
  for (let found = token.exec(source); found; found = token.exec(source)) {
    const [text] = found;
    if (text === '"') {
      token.lastIndex = endOfString(source, found.index);
      line += source.slice(found.index, token.lastIndex);
    } else if (text === "}" || text === "]") {
      endLine();
      const opener = open.pop() ?? 0;
      partners[opener] = lines.length;
      line = text;
    } else {
      line += text === ":" ? ": " : text.replace(/\s+/, "");
      if (text === "," || text === "{" || text === "[") endLine();
      if (text === "{" || text === "[") open.push(lines.length - 1);
    }
  }
  endLine();

  const starts = new Uint32Array(lines.length + 1);
  lines.forEach((text, row) => {
    starts[row + 1] = (starts[row] ?? 0) + text.length + 1;
    const partner = partners[row] ?? row;
    if (partner > row) partners[partner] = row;
  });
  return {
    text: lines.join("\n"),
    starts,
    depths: Uint32Array.from(depths),
    partners: Uint32Array.from(partners),
  };
}

/** Python writes é as \u00e9, which nobody can read or search for. What is invisible stays so. */
function unescapeLetters(json: string): string {
  if (!json.includes("\\u")) return json;
  return json.replace(/\\(?:ud[89ab]..\\ud[c-f]..|u....|\\)/gi, (written) => {
    const letter: string = JSON.parse(`"${written}"`);
    return /[\p{C}\p{Z}"\\]/u.test(letter) ? written : letter;
  });
}

/** Just past the quote that closes the string at `start`. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text[before] === "\\") before--;
    if ((end - before) % 2 === 1) return end + 1;
  }
  return text.length;
}

export function partnerOf(outline: Outline, row: number): number {
  return outline.partners[row] ?? row;
}

export function indentOf(outline: Outline, row: number): number {
  return Math.min(outline.depths[row] ?? 0, DEEPEST_INDENT);
}

/** A row's parts as they are written. A key keeps its quotes. */
export function readRow({ text, starts }: Outline, row: number) {
  const line = text.slice(starts[row], (starts[row + 1] ?? 0) - 1);
  const comma = line.endsWith(",") ? "," : "";
  const keyEnd = line.startsWith('"') ? endOfString(line, 0) : 0;
  const key = keyEnd > 0 && line[keyEnd] === ":" ? line.slice(0, keyEnd) : "";
  return { key, value: line.slice(key ? keyEnd + 2 : 0, line.length - comma.length), comma };
}

export function childrenOf(outline: Outline, row: number): number[] {
  const children: number[] = [];
  const end = partnerOf(outline, row);
  for (let child = row + 1; child < end; child = partnerOf(outline, child) + 1) {
    children.push(child);
  }
  return children;
}

/** The row of a top-level member. Of repeated keys it is the last, as for any reader of JSON. */
export function memberRow(outline: Outline, name: string): number | undefined {
  const key = JSON.stringify(name);
  return childrenOf(outline, 0).findLast((row) => readRow(outline, row).key === key);
}

/** The value that starts at `row`, as indented JSON. */
export function jsonAt(outline: Outline, row: number): string {
  const lines = [readRow(outline, row).value];
  const end = partnerOf(outline, row);
  for (let next = row + 1; next <= end; next++) {
    const line = outline.text.slice(outline.starts[next], (outline.starts[next + 1] ?? 0) - 1);
    const indent = "  ".repeat(indentOf(outline, next) - indentOf(outline, row));
    lines.push(indent + (next === end ? line.charAt(0) : line));
  }
  return lines.join("\n");
}

/** The rows that hold `row`, outermost first. */
export function ancestorsOf(outline: Outline, row: number): number[] {
  const ancestors: number[] = [];
  for (let at = 0; at < row; ) {
    const end = partnerOf(outline, at);
    if (end >= row) ancestors.push(at);
    at = end >= row ? at + 1 : end + 1;
  }
  return ancestors;
}

/** As jq writes it, such as `.orders[3].id`. */
export function pathTo(outline: Outline, row: number): string {
  const ancestors = ancestorsOf(outline, row);
  const steps = ancestors.map((parent, level) => {
    const child = ancestors[level + 1] ?? row;
    const { key } = readRow(outline, child);
    if (!key) return `[${childrenOf(outline, parent).indexOf(child)}]`;
    return /^"[A-Za-z_]\w*"$/.test(key) ? `.${key.slice(1, -1)}` : `[${key}]`;
  });
  return steps.join("").replace(/^(?!\.)/, ".");
}

/** The rows in sight, given a mark on each one that is folded. */
export function unfoldedRows(outline: Outline, folded: Uint8Array): Uint32Array {
  const rows = new Uint32Array(folded.length);
  let count = 0;
  for (let row = 0; row < folded.length; row = (folded[row] ? partnerOf(outline, row) : row) + 1) {
    rows[count++] = row;
  }
  return rows.subarray(0, count);
}

/** Finds `words` as they are typed, in any case. */
export function searchPattern(words: string): RegExp {
  return new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
}

/** The rows that match, in order. A closing bracket is no value, and is passed over. */
export function findRows(outline: Outline, pattern: RegExp): number[] {
  const { text, starts } = outline;
  const everywhere = new RegExp(pattern, "gi");
  const rows: number[] = [];
  let row = 0;
  for (let found = everywhere.exec(text); found; found = everywhere.exec(text)) {
    while ((starts[row + 1] ?? Infinity) <= found.index) row++;
    if (partnerOf(outline, row) >= row) rows.push(row);
    everywhere.lastIndex = starts[row + 1] ?? Infinity;
  }
  return rows;
}
