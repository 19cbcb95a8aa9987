// Google's Gemini API.

import { type Api, event } from "./api.ts";

type Part = { functionResponse?: { id: string; response: { output?: string; error?: string } } };

interface Request {
  tools?: { functionDeclarations?: { name: string }[] }[];
  contents: { parts: Part[] }[];
}

export const generateContent: Api = {
  path: /:streamGenerateContent/,
  read(body) {
    const { tools = [], contents }: Request = JSON.parse(body);
    const results = contents.flatMap(({ parts }) => parts.map((part) => part.functionResponse));
    return {
      tools: tools.flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => ({ name })),
      resultOf(id) {
        const response = results.find((result) => result?.id.endsWith(id))?.response;
        return response?.output ?? response?.error;
      },
    };
  },
  call: ({ id, name, arguments: args }) => reply({ functionCall: { id, name, args } }),
  say: (text) => reply({ text }),
};

function reply(part: object): string[] {
  const content = { role: "model", parts: [part] };
  return [event({ candidates: [{ content, finishReason: "STOP" }] })];
}
