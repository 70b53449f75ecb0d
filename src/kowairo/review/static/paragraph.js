// Setting one paragraph, with its speakers' names in the margin.

import { paint } from "./colours.js";
import { fill, html } from "./dom.js";
import { firstIndex } from "./offsets.js";
import { nameOf, store } from "./store.js";

/** Return a string that changes whenever the paragraph would be drawn differently. */
export const appearance = (quotes, former) =>
  JSON.stringify(
    quotes.map((q) => [q.spans, q.speaker, nameOf(q.speaker), status(q), former.get(q.index)]),
  );

/** Draw a paragraph. `former` names the last speaker of each line that the model just changed. */
export function drawParagraph(element, [start, end], quotes, former) {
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
      parts.push(pieces(at, from), html("span", attributes, pieces(from, to)));
      at = to;
    }
  }
  fill(
    element,
    quotes.length > 0 && html("div", { class: "margin" }, labels(quotes, former)),
    html("p", null, parts, pieces(at, end)),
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

/** Cut text into elements that each know their offset: emphasised, hidden or plain. */
function pieces(start, end) {
  const [emphasis, hidden] = [store.book.emphasis, store.book.hidden].map((spans) =>
    spans.slice(
      firstIndex(spans, ([, to]) => to > start),
      firstIndex(spans, ([from]) => from >= end),
    ),
  );
  const inner = [...emphasis, ...hidden].flat().filter((at) => start < at && at < end);
  const cuts = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
  return cuts.slice(0, -1).map((at, index) => {
    const covers = ([from, to]) => from <= at && at < to;
    const attributes = { "data-at": at, hidden: hidden.some(covers) };
    const words = store.book.text.slice(at, cuts[index + 1]);
    return html(emphasis.some(covers) ? "em" : "span", attributes, words);
  });
}
