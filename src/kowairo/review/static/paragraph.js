// Setting one paragraph, with its speakers' names in the margin.

import { paint } from "./colours.js";
import { fill, html } from "./dom.js";
import { firstIndex } from "./offsets.js";
import { nameOf, store } from "./store.js";

const EMPHASIS = /(?<![\p{L}\p{N}_])_[^_\s][^_]*_(?![\p{L}\p{N}_])/gu;

/** Return a string that changes whenever the paragraph would be drawn differently. */
export const appearance = (quotes, former) =>
  JSON.stringify(
    quotes.map((q) => [q.spans, q.speaker, nameOf(q.speaker), status(q), former.get(q.index)]),
  );

/** Draw a paragraph. `former` names the last speaker of each line that the model just changed. */
export function drawParagraph(element, [start, end], quotes, former) {
  const emphases = Array.from(store.book.text.slice(start, end).matchAll(EMPHASIS), (match) => [
    start + match.index,
    start + match.index + match[0].length,
  ]);
  const isShared = quotes.some((quote) => quote.speaker !== quotes[0].speaker);
  const parts = [];
  let at = start;
  for (const quote of quotes) {
    for (const [number, span] of quote.spans.entries()) {
      const [from, to] = [Math.max(span[0], start), Math.min(span[1], end)];
      if (from >= to) continue;
      const attributes = {
        ...paint(quote.speaker, `speech ${status(quote)}`),
        "data-quote": quote.start,
        // Where speakers share a paragraph, the margin cannot say which words are whose.
        "data-name": isShared && number === 0 && nameOf(quote.speaker),
      };
      parts.push(pieces(at, from, emphases), html("span", attributes, pieces(from, to, emphases)));
      at = to;
    }
  }
  fill(
    element,
    quotes.length > 0 && html("div", { class: "margin" }, labels(quotes, former)),
    html("p", null, parts, pieces(at, end, emphases)),
  );
}

const status = (quote) => (quote.confirmed ? "confirmed" : quote.doubtful ? "doubtful" : "");

/** One label for each run of lines by one speaker. It stands for the run's least sure line. */
function labels(quotes, former) {
  const shown = [];
  for (const quote of quotes) {
    if (shown.at(-1)?.speaker !== quote.speaker) shown.push(quote);
    else if (quote.confidence < shown.at(-1).confidence) shown[shown.length - 1] = quote;
  }
  return shown.map((quote) =>
    html(
      "span",
      { ...paint(quote.speaker, `label ${status(quote)}`), "data-quote": quote.start },
      html("span", null, nameOf(quote.speaker)),
      former.has(quote.index) && html("small", null, `was ${former.get(quote.index)}`),
    ),
  );
}

/** Cut text into elements that each know their offset, setting _emphasis_ in italics. */
function pieces(start, end, emphases) {
  const result = [];
  let at = start;
  const take = (tag, until, hidden = false) => {
    const to = Math.min(until, end);
    if (at >= to) return;
    result.push(html(tag, { "data-at": at, hidden }, store.book.text.slice(at, to)));
    at = to;
  };
  for (let i = firstIndex(emphases, ([, to]) => to > start); i < emphases.length && at < end; i++) {
    const [from, to] = emphases[i];
    take("span", from);
    take("span", from + 1, true);
    take("em", to - 1);
    take("span", to, true);
  }
  take("span", end);
  return result;
}
