import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { splitBlocks } from "./blocks";
import { Markdown } from "./Markdown";

const html = (text: string) => renderToStaticMarkup(<Markdown text={text} />);

test.each([
  ["a script tag stays text", "<script>alert(1)</script>", /<script/],
  ["an HTML image stays text", "<img src=x onerror=alert(1)>", /<img/],
  ["a markdown image is not loaded", "![a](https://example.com/a.png)", /<img|<link/],
  ["a javascript: link is no link", "[a](JaVaScRiPt:alert(1))", /<a /],
  ["a data: link is no link", "[a](data:text/html,x)", /<a /],
  ["a path on this server is no link", "[a](/?token=x)", /<a /],
  ["a range written with tildes is not struck out", "3~5 天，7~9 天", /<del/],
])("%s", (_, text, forbidden) => {
  expect(html(text)).not.toMatch(forbidden);
});

test.each([
  ["a table is drawn", "| a |\n|---|\n| 1 |", "<td>1</td>"],
  ["bold that ends in Chinese punctuation is bold", "**注意：**内容", "<strong>注意：</strong>"],
  ["a link opens elsewhere and sends no referrer", "https://example.com", 'rel="noreferrer noopener"'],
  ["a single line break is kept", "a\nb", "<br/>"],
])("%s", (_, text, wanted) => {
  expect(html(text)).toContain(wanted);
});

test.each([
  ["a stream is cut between paragraphs", ["a\n\n", "b"]],
  ["a blank line in a code fence is no cut", ["```\na\n\nb\n```\n\n", "c"]],
  ["a shorter fence does not close a longer one", ["````\n```\n\na\n````"]],
  ["a loose list stays whole", ["1. a\n\n   more\n\n2. b"]],
])("%s", (_, blocks) => {
  expect(splitBlocks(blocks.join(""))).toEqual(blocks);
});
