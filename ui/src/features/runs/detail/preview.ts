// What a frame's row shows of its body.

/** The body from where it starts to differ from every other. */
export function preview(body: string): string {
  return body.match(/"(?:params|result|error)":\{(.{0,120})/su)?.[1] ?? "";
}
