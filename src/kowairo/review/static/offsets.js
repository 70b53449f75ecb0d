// The analysis counts code points and JavaScript counts UTF-16 units. The page uses the latter.

/** Return the index of the first item that passes a test which all later items pass too. */
export function firstIndex(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function offsetsOf(text) {
  const units = Array.from(text.matchAll(/[\ud800-\udbff]/g), (match) => match.index);
  const points = units.map((unit, count) => unit - count);
  return {
    spanToUnits: (span) => span.map((at) => at + firstIndex(points, (point) => point >= at)),
    toPoints: (at) => at - firstIndex(units, (unit) => unit >= at),
  };
}
