// A record's offsets count code points. JavaScript's count UTF-16 units, of which "𝛼" has two.

const WORD_OR_SIGN = /[\p{L}\p{M}\p{N}]+|\S/gu;
const WITHIN_WORD = /^[\p{L}\p{M}\p{N}]{2}$/u;

export const overlap = (a, b) => a.start < b.end && b.start < a.end;
export const byPlace = (a, b) => a.start - b.start || a.end - b.end;

/** The first of the positions from 0 to `count` that is not `early`. */
export function bisect(count, early) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (early(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A document's text. Only `point` takes units, and only `unit` gives them. */
export class CodePoints {
  constructor(string) {
    this.string = string;
    this.pairs = Array.from(string.matchAll(/[\ud800-\udbff][\udc00-\udfff]/g), ({ index }) => index);
    this.length = string.length - this.pairs.length;
  }

  point(unit) {
    return unit - bisect(this.pairs.length, (n) => this.pairs[n] < unit);
  }

  unit(point) {
    return point + bisect(this.pairs.length, (n) => this.pairs[n] - n < point);
  }

  slice({ start, end }) {
    return this.string.slice(this.unit(start), this.unit(end));
  }

  /** The spans of a global pattern's matches. */
  matches(pattern) {
    return Array.from(this.string.matchAll(pattern), ({ 0: found, index }) => ({
      start: this.point(index),
      end: this.point(index + found.length),
    }));
  }

  cutsWord({ start, end }) {
    return [start, end].some(
      (edge) => edge > 0 && WITHIN_WORD.test(this.slice({ start: edge - 1, end: edge + 1 })),
    );
  }

  /** The span less the white space at its edges, or null if that is all it has. */
  trimmed(span) {
    const text = this.slice(span);
    if (!text.trim()) return null;
    const start = span.start + text.length - text.trimStart().length;
    return { start, end: start + [...text.trim()].length };
  }

  /** The span with one edge moved to that of the next word, or null if there is no room. */
  nudged({ start, end }, edge, by) {
    const span = { start, end };
    const stops = this.matches(WORD_OR_SIGN).map((word) => word[edge]);
    span[edge] =
      by > 0 ? stops.find((stop) => stop > span[edge]) : stops.findLast((stop) => stop < span[edge]);
    return span.start < span.end ? span : null;
  }
}

/** A pattern for these words in any case, with any white space between them. */
export function literally(words) {
  const escaped = words.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(escaped.replace(/\s+/g, "\\s+"), "giu");
}
