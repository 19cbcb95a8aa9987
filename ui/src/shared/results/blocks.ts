// Turns a tool's result, a resource or a prompt into blocks to show. Nothing that it names is fetched.

import { childrenOf, isJson, jsonAt, memberRow, type Outline, outlineJson } from "../json/outline";

/** What a block with a heading of its own is called, and the name that it is saved under. */
export type Source = { title: string; mime?: string; file: string };

export type TextBlock = {
  type: "text";
  format: "plain" | "markdown" | "json";
  text: string;
  source?: Source;
};
export type DataBlock = { type: "image" | "audio" | "binary"; data: string; source: Source };
export type LinkBlock = { type: "link"; uri: string; title: string; description?: string };
/** A message of a prompt has a role. */
export type Block = (TextBlock | DataBlock | LinkBlock) & { role?: string };

const IMAGE_TYPES = /^image\/(png|jpeg|gif|webp|avif|bmp|svg\+xml)$/;
const TEXT_TYPES = /^text\/|^application\/(.*\+)?(json|xml|yaml)$/;
/** A heading, a fence, a table's rule, bold words or a link. A lone * or _ is too common. */
const MARKDOWN_SIGNS =
  /^#{1,6} \S|^```|^\|? ?:?-{3,}:? ?\||(^|\s)\*\*\w[^*\n]{0,200}\*\*|\]\(https?:\/\//m;
/** More characters of Markdown than this would stall the page, so they are shown as written. */
const LONGEST_MARKDOWN = 100_000;

const EXTENSIONS = new Map([
  ["audio/mpeg", "mp3"],
  ["text/plain", "txt"],
  ["text/markdown", "md"],
  ["image/jpeg", "jpg"],
  ["image/svg+xml", "svg"],
]);

/** `json` is a tool's result, or that of `resources/read` or `prompts/get`. */
export function readBlocks(json: string): Block[] {
  const result: unknown = JSON.parse(json);
  const written = asWritten(json);
  function listed(name: string, read: (item: unknown) => Block | undefined): Block[] {
    const items = memberOf(result, name) ?? [];
    if (!Array.isArray(items)) return [unknownBlock(written.member(name))];
    const blocks = items.map(read);
    if (blocks.every((block) => block !== undefined)) return blocks;
    return written.items(name).map((item, index) => blocks[index] ?? unknownBlock(item));
  }
  const blocks = [
    ...listed("content", readContent),
    ...listed("contents", readResource),
    ...listed("messages", readMessage),
  ];
  if ((memberOf(result, "structuredContent") ?? null) === null) return blocks;
  const structured = written.member("structuredContent");
  if (isRepeat(structured, blocks)) return blocks;
  return [...blocks, jsonBlock(structured, "Structured content", "structured.json")];
}

/** What is shown as JSON keeps its digits. That takes an outline, which most results never need. */
function asWritten(json: string) {
  let made: Outline | undefined;
  function find(name: string) {
    made ??= outlineJson(json);
    return [made, memberRow(made, name) ?? 0] as const;
  }
  return {
    member: (name: string) => jsonAt(...find(name)),
    items(name: string) {
      const [outline, row] = find(name);
      return childrenOf(outline, row).map((item) => jsonAt(outline, item));
    },
  };
}

function readContent(item: unknown): Block | undefined {
  const type = stringAt(item, "type");
  const [text, data, uri] = ["text", "data", "uri"].map((key) => stringAt(item, key));
  if (type === "text" && text !== undefined) return { type, text, format: formatOf(text) };
  if (type === "resource") return readResource(memberOf(item, "resource"));
  if ((type === "image" || type === "audio") && data !== undefined) {
    const mime = mimeOf(item);
    const title = type === "image" ? "Image" : "Audio";
    return dataBlock(data, { title, mime, file: `${type}.${extensionOf(mime, "bin")}` });
  }
  if (type === "resource_link" && uri !== undefined) {
    const title = stringAt(item, "title") || stringAt(item, "name") || "Resource";
    return { type: "link", uri, title, description: stringAt(item, "description") };
  }
  return undefined;
}

function readMessage(message: unknown): Block | undefined {
  const block = readContent(memberOf(message, "content"));
  return block && { ...block, role: stringAt(message, "role") };
}

function readResource(resource: unknown): Block | undefined {
  const uri = stringAt(resource, "uri") || "Resource";
  const mime = mimeOf(resource);
  const blob = stringAt(resource, "blob");
  const text =
    stringAt(resource, "text") ?? (blob && TEXT_TYPES.test(mime ?? "") ? decode(blob) : undefined);
  const name = uri.split(/[?#]/)[0]?.split("/").findLast(Boolean) ?? "resource";
  const extension = extensionOf(mime, text === undefined ? "bin" : "txt");
  const source = { title: uri, mime, file: /\.\w+$/.test(name) ? name : `${name}.${extension}` };
  if (text !== undefined) return { type: "text", text, format: formatOf(text, mime), source };
  return blob === undefined ? undefined : dataBlock(blob, source);
}

function dataBlock(data: string, source: Source): DataBlock {
  const mime = source.mime ?? "";
  const type = IMAGE_TYPES.test(mime) ? "image" : mime.startsWith("audio/") ? "audio" : "binary";
  return { type, data, source };
}

function unknownBlock(json: string): Block {
  return jsonBlock(json, "Content of an unknown kind", "content.json");
}

function jsonBlock(text: string, title: string, file: string): Block {
  return { type: "text", format: "json", text, source: { title, file } };
}

function formatOf(text: string, mime?: string): TextBlock["format"] {
  if (/^\s*[[{]/.test(text) && isJson(text)) return "json";
  if (text.length > LONGEST_MARKDOWN) return "plain";
  const isMarkdown = mime ? mime === "text/markdown" : MARKDOWN_SIGNS.test(text);
  return isMarkdown ? "markdown" : "plain";
}

/** Servers are told to repeat it as text, and some wrap that as `result`. Once is enough to read. */
function isRepeat(structured: string, blocks: Block[]): boolean {
  const rows = (json: string) => outlineJson(json).text;
  const wanted = rows(structured);
  const texts = blocks.filter((block) => block.type === "text");
  return texts.some(({ text, format }) => {
    const forms = [`{"result":${JSON.stringify(text)}}`];
    if (format === "json") forms.push(text, `{"result":${text}}`);
    return forms.some((form) => rows(form) === wanted);
  });
}

export function decodeBase64(data: string): Uint8Array<ArrayBuffer> {
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** Decodes a blob only if saving the text would give the same bytes. */
function decode(blob: string): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(decodeBase64(blob));
  } catch {
    return undefined;
  }
}

function extensionOf(mime: string | undefined, otherwise: string): string {
  return EXTENSIONS.get(mime ?? "") ?? mime?.match(/\/(?:x-)?(\w{1,5})$/)?.[1] ?? otherwise;
}

function mimeOf(item: unknown): string | undefined {
  return stringAt(item, "mimeType")?.split(";")[0]?.trim().toLowerCase();
}

function memberOf(value: unknown, key: string): unknown {
  return typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;
}

function stringAt(value: unknown, key: string): string | undefined {
  const member = memberOf(value, key);
  return typeof member === "string" ? member : undefined;
}
