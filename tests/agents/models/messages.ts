// Anthropic's Messages API.

import { type Api, type Content, namedEvent, textOf } from "./api.ts";

interface Request {
  tools?: { name: string }[];
  messages: { content: string | { tool_use_id?: string; content?: Content }[] }[];
}

export const messages: Api = {
  path: /^\/v1\/messages(\?|$)/,
  read(body) {
    const request: Request = JSON.parse(body);
    const blocks = request.messages.flatMap(({ content }) =>
      Array.isArray(content) ? content : [],
    );
    return {
      tools: (request.tools ?? []).map(({ name }) => ({ name })),
      resultOf: (id) => textOf(blocks.find((block) => block.tool_use_id === id)?.content),
    };
  },
  call: (call) =>
    reply(
      { type: "tool_use", id: call.id, name: call.name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(call.arguments) },
      "tool_use",
    ),
  say: (text) => reply({ type: "text", text: "" }, { type: "text_delta", text }, "end_turn"),
};

function reply(block: object, delta: object, stopReason: string): string[] {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant" };
  return [
    namedEvent("message_start", { message: { ...message, model: "scripted", content: [], usage } }),
    namedEvent("content_block_start", { index: 0, content_block: block }),
    namedEvent("content_block_delta", { index: 0, delta }),
    namedEvent("content_block_stop", { index: 0 }),
    namedEvent("message_delta", { delta: { stop_reason: stopReason }, usage }),
    namedEvent("message_stop"),
  ];
}
