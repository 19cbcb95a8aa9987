// OpenAI's Chat Completions API.

import { type Api, type Content, event, textOf } from "./api.ts";

interface Request {
  tools?: { function: { name: string } }[];
  messages: { tool_call_id?: string; content?: Content }[];
}

export const chatCompletions: Api = {
  path: /^\/v1\/chat\/completions$/,
  read(body) {
    const { tools = [], messages }: Request = JSON.parse(body);
    return {
      tools: tools.map((tool) => ({ name: tool.function.name })),
      resultOf: (id) => textOf(messages.find((message) => message.tool_call_id === id)?.content),
    };
  },
  call({ id, name, arguments: args }) {
    const called = { name, arguments: JSON.stringify(args) };
    const toolCall = { index: 0, id, type: "function", function: called };
    return reply({ tool_calls: [toolCall] }, "tool_calls");
  },
  say: (text) => reply({ content: text }, "stop"),
};

function reply(delta: object, finishReason: string): string[] {
  return [
    event({ choices: [{ index: 0, delta: { role: "assistant", ...delta } }] }),
    event({ choices: [{ index: 0, delta: {}, finish_reason: finishReason }] }),
    "data: [DONE]\n\n",
  ];
}
