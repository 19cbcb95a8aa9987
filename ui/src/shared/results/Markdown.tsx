// Markdown as React elements. HTML in it stays text, and an image is named, not loaded.

import type { Token } from "markdown-it";
import { createElement, Fragment, memo, type ReactNode } from "react";
import { LongText } from "../components/LongText";
import { Address } from "./Address";

const MOST_TOKENS = 30_000;
const DEEPEST = 50;

let parse: ((text: string) => Token[]) | undefined;

/** The parser is a fifth of the page's code, so a launch does not wait for it. */
export async function loadParser() {
  if (parse) return;
  const { default: MarkdownIt } = await import("markdown-it");
  const parser = new MarkdownIt({ html: false, linkify: false });
  // `Address` decides what can be opened.
  parser.validateLink = () => true;
  parse = (text) => parser.parse(text, {});
}

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const tokens = parse?.(text).flatMap((it) => (it.type === "inline" && it.children) || it);
  if (!tokens || isTooMuch(tokens)) return <LongText text={text} />;
  return <div className="markdown">{build(tokens.values())}</div>;
});

/** A few lines can ask for a vast table or a bottomless nest, which would stall the page. */
function isTooMuch(tokens: Token[]): boolean {
  let depth = 0;
  for (const token of tokens) {
    depth += token.nesting;
    if (depth > DEEPEST) return true;
  }
  return tokens.length > MOST_TOKENS;
}

/** Takes tokens up to the one that closes the present element. */
function build(tokens: IterableIterator<Token>): ReactNode[] {
  const nodes: ReactNode[] = [];
  for (let token = tokens.next().value; token && token.nesting >= 0; token = tokens.next().value) {
    const node = token.nesting > 0 ? branch(token, build(tokens)) : leaf(token);
    nodes.push(<Fragment key={nodes.length}>{node}</Fragment>);
  }
  return nodes;
}

function branch(token: Token, children: ReactNode[]): ReactNode {
  // The paragraphs of a tight list.
  if (token.hidden) return children;
  const attribute = (name: string) => String(token.attrGet(name) ?? "");
  switch (token.type) {
    case "link_open": {
      const address = <Address address={attribute("href")} />;
      return token.markup === "autolink" ? address : named(children, address);
    }
    case "heading_open":
      // The run's name is the page's h1.
      return createElement(`h${Math.min(6, Number(token.tag[1]) + 1)}`, null, children);
    case "ordered_list_open":
      return <ol start={Number(attribute("start") || 1)}>{children}</ol>;
    case "table_open":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table scrolls, by keyboard too
        <table tabIndex={0}>{children}</table>
      );
    default:
      // The tag is the parser's own, and never the text's.
      return createElement(token.tag, { "data-align": attribute("style").split(":")[1] }, children);
  }
}

function leaf(token: Token): ReactNode {
  switch (token.type) {
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence":
    case "code_block":
      return <pre className="block mono">{token.content}</pre>;
    case "image":
      return named(
        <span className="dim">Image, not loaded: {token.content}</span>,
        <Address address={String(token.attrGet("src") ?? "")} />,
      );
    default:
      return token.content;
  }
}

function named(label: ReactNode, address: ReactNode): ReactNode {
  return (
    <>
      {label} <span className="dim">({address})</span>
    </>
  );
}
