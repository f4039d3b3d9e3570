// The current mention, and the way from it to the next.

import { docAt, elementsOf } from "./articles.js";
import { announce, byId, counted, figure, tell } from "./dom.js";
import { idScoreOf } from "./fields.js";
import { choices, currentMention, inView, isChosen, isSought, namesSought, placeOf } from "./filters.js";

export function setCurrent(mention) {
  const place = mention ? placeOf(mention) : null;
  if (place === choices.place) return;
  announce("leaving");
  choices.place = place;
  announce("current");
}

export function goTo(mention, { focus = true } = {}) {
  setCurrent(mention);
  const [element] = elementsOf(mention);
  element?.scrollIntoView({ block: "nearest" });
  if (focus) (element ?? byId("documents")).focus({ preventScroll: true });
}

/** Links by `id_score`, then those with only a `similarity`, then what is not linked. A correction moves none. */
function certainty({ original, entity }) {
  const given = original ?? entity;
  return idScoreOf(given) ?? (given.ids?.length ? 3 + (given.similarity ?? 1) : 5);
}

function ordering() {
  const inText = (a, b) =>
    a.doc.number - b.doc.number ||
    a.entity.start - b.entity.start ||
    b.entity.end - a.entity.end ||
    a.key.localeCompare(b.key);
  return byId("doubtful").checked ? (a, b) => certainty(a) - certainty(b) || inText(a, b) : inText;
}

/** The mentions that Next visits: the chosen concept's, or those that the search finds, or else all. */
function stops() {
  if (choices.concept) return inView.filter(isChosen);
  const sought = choices.pattern
    ? inView.filter((each) => namesSought(each) || isSought(each.entity.text))
    : [];
  return sought.length ? sought : inView;
}

/** Go forward for 1, and back for -1. From nowhere, start at the first mention that is not yet settled. */
export function step(direction, options) {
  const [compare, current, all] = [ordering(), currentMention(), stops()];
  const isAhead = (each) =>
    current ? direction * compare(each, current) > 0 : !each.entity.curation && !each.doc.work.reviewed;
  const ahead = all.filter(isAhead);
  if (!all.length) return tell("No mention is shown.");
  if (current && !ahead.length) tell(`That was the ${direction > 0 ? "last" : "first"} mention.`);
  const nearest = (ahead.length ? ahead : all).reduce((a, b) => (direction * compare(b, a) < 0 ? b : a));
  goTo(nearest, options);
}

export function updatePosition() {
  const [compare, current, all] = [ordering(), currentMention(), stops()];
  const isStop = current && all.includes(current);
  const passed = isStop && all.filter((each) => compare(each, current) <= 0).length;
  byId("position").textContent = isStop
    ? `${figure(passed)} of ${figure(all.length)}`
    : counted(all.length, "mention");
}

export function mentionAt(target) {
  const [doc, key] = [docAt(target), target.closest("[data-key]")?.dataset.key];
  return doc?.shown.find((mention) => mention.key === key);
}

byId("next").onclick = () => step(1, { focus: false });
byId("previous").onclick = () => step(-1, { focus: false });
byId("doubtful").addEventListener("change", ({ target }) => {
  if (!target.checked) return;
  setCurrent(null);
  step(1, { focus: false });
});
