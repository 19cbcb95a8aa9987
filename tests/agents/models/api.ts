// What the scripted model needs to know of one vendor's API.

export type Arguments = Record<string, unknown>;

/** `namespace` is for the one API that groups tools by server. */
export type ToolName = { name: string; namespace?: string };
export type Call = ToolName & { id: string; arguments: Arguments };

/** What an agent sent to its model. */
export interface Turn {
  tools: ToolName[];
  /** All the text that the agent gave for the result of this call. */
  resultOf(callId: string): string | undefined;
}

export interface Api {
  /** Matches the path of a request for a reply. */
  path: RegExp;
  read(body: string): Turn;
  /** The events of a reply that calls a tool. */
  call(call: Call): string[];
  /** The events of a reply that ends the turn. */
  say(text: string): string[];
}

export type Content = string | { text?: string }[];

export function textOf(content: Content | undefined): string | undefined {
  return Array.isArray(content) ? content.map((block) => block.text ?? "").join("\n") : content;
}

export function event(data: object): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

export function namedEvent(type: string, data: object = {}): string {
  return `event: ${type}\n${event({ type, ...data })}`;
}
