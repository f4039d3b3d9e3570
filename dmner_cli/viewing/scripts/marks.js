// A document's text with its mentions, as elements, and the way back from a selection to offsets.

import { make, styleOf } from "./dom.js";
import { contextsOf, cuesOf, typeOf } from "./fields.js";
import { choices, isChosen, namesSought } from "./filters.js";
import { MISTAKES } from "./verdicts.js";

const HEADINGS = ["title", "heading", "front", "title_1", "title_2"];
const SIGNS = new Map([
  ["accepted", "✓"],
  ["corrected", "✎"],
  ["added", "+"],
]);

/** One character for one, so that offsets hold. */
function withVisibleControls(text) {
  return text.replace(/[^\t\n\r -\uffff]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)));
}

function opening(mention, isStart) {
  const element = make(mention.deleted ? "del" : "mark", { className: styleOf(typeOf(mention.entity)) });
  element.dataset.key = mention.key;
  if (isStart) element.tabIndex = 0;
  if (mention.verdict) element.dataset.verdict = mention.verdict;
  if (isChosen(mention) || namesSought(mention)) element.classList.add("chosen");
  return element;
}

/** The style sheet writes it, so it is no part of the text, nor of a selection. */
function labelOf({ entity, verdict, deleted, answer }) {
  const verdictWords = MISTAKES.includes(verdict) || verdict === "not scored" ? `${verdict}: ` : "";
  const notes = [
    ...contextsOf(entity),
    ...(answer && verdict !== "right" ? [`gold ${answer.ids.join(" ")}`] : []),
  ];
  const words = [verdictWords + typeOf(entity), ...notes].join(", ");
  const label = deleted ? "deleted" : `${words} ${SIGNS.get(entity.curation) ?? ""}`.trim();
  const element = make("i", { className: label === typeOf(entity) ? "plain" : "" });
  element.dataset.label = label;
  return element;
}

/** How many of each kind of span start, less those that end, at each offset. */
function stressChanges(doc) {
  const changes = new Map();
  const kinds = {
    cue: doc.shown.flatMap(({ entity, deleted }) => (deleted ? [] : cuesOf(entity))),
    hit: choices.pattern ? doc.text.matches(choices.pattern) : [],
  };
  for (const [kind, spans] of Object.entries(kinds)) {
    for (const { start, end } of spans) {
      changes.set(start, [...(changes.get(start) ?? []), [kind, 1]]);
      changes.set(end, [...(changes.get(end) ?? []), [kind, -1]]);
    }
  }
  return changes;
}

/** The paragraphs. Marks nest, and one that another cuts goes on in a second element. */
export function paragraphsOf(doc) {
  const { length } = doc.text;
  const passages = new Map((doc.record.passages ?? []).map(({ start, type }) => [start, type]));
  const paragraph = (start) =>
    make("p", { className: HEADINGS.includes(passages.get(start)) ? "title" : "" });
  const endOf = (mention) => Math.min(mention.entity.end, length);
  const waiting = doc.shown.toSorted((a, b) => b.entity.start - a.entity.start || endOf(a) - endOf(b));
  const [stresses, depths] = [stressChanges(doc), { cue: 0, hit: 0 }];
  const edges = new Set([0, length, ...passages.keys(), ...stresses.keys()]);
  for (const mention of waiting) edges.add(mention.entity.start).add(endOf(mention));
  const [paragraphs, open] = [[paragraph(0)], []];
  const innermost = () => open.at(-1)?.element ?? paragraphs.at(-1);
  let start = 0;
  for (const edge of [...edges].filter((each) => each <= length).sort((a, b) => a - b)) {
    const text = withVisibleControls(doc.text.slice({ start, end: edge }));
    const className = `${depths.cue > 0 ? "cue" : ""} ${depths.hit > 0 ? "hit" : ""}`.trim();
    if (text) innermost().append(className ? make("span", { className }, text) : text);
    start = edge;
    for (const [kind, by] of stresses.get(edge) ?? []) depths[kind] += by;
    const depth = open.findIndex(({ mention }) => endOf(mention) <= edge);
    const going = [];
    for (const { mention, element } of depth < 0 ? [] : open.splice(depth)) {
      if (endOf(mention) <= edge) element.append(labelOf(mention));
      else going.push(mention);
    }
    if (edge && passages.has(edge) && !open.length && !going.length) paragraphs.push(paragraph(edge));
    while (waiting.at(-1)?.entity.start === edge) going.push(waiting.pop());
    for (const mention of going.filter((each) => endOf(each) > edge)) {
      const element = opening(mention, mention.entity.start === edge);
      innermost().append(element);
      open.push({ mention, element });
    }
  }
  return paragraphs;
}

/** The offsets of what a range covers in a document's drawn text, or null if it is only white space. */
export function spanOfRange(doc, body, range) {
  const offset = (node, within) => {
    const before = new Range();
    before.selectNodeContents(body);
    if (body.contains(node)) before.setEnd(node, within);
    return doc.text.point(before.toString().length);
  };
  const [start, end] = [
    offset(range.startContainer, range.startOffset),
    offset(range.endContainer, range.endOffset),
  ];
  return doc.text.trimmed({ start, end });
}
