// OpenAI's Responses API.

import { type Api, type Content, namedEvent, type ToolName, textOf } from "./api.ts";

type Tool = { name: string; tools?: Tool[] };

interface Request {
  tools?: Tool[];
  input: { call_id?: string; output?: Content }[];
}

export const responses: Api = {
  path: /^\/v1\/responses$/,
  read(body) {
    const { tools = [], input }: Request = JSON.parse(body);
    return {
      tools: tools.flatMap(namesIn),
      resultOf: (id) => textOf(input.find((item) => item.call_id === id && item.output)?.output),
    };
  },
  call: ({ id, name, namespace, arguments: args }) =>
    reply({ type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(args) }),
  say: (text) =>
    reply({ type: "message", role: "assistant", content: [{ type: "output_text", text }] }),
};

function namesIn({ name, tools }: Tool): ToolName[] {
  return tools?.map((tool) => ({ name: tool.name, namespace: name })) ?? [{ name }];
}

function reply(item: object): string[] {
  const response = { id: `resp_${crypto.randomUUID()}` };
  return [
    namedEvent("response.created", { response }),
    namedEvent("response.output_item.done", { item }),
    namedEvent("response.completed", { response }),
  ];
}
