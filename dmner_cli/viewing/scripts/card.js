// The card on which the current mention is corrected. Each change takes effect at once.

import { sameIds } from "./corrections.js";
import { typesInUse } from "./documents.js";
import { byId, figure, make, settings, setUsable, tell, when } from "./dom.js";
import { addMention, applyToAlike, changeMention, editsLike, restoreMention } from "./editing.js";
import { factsOf } from "./facts.js";
import { typeOf } from "./fields.js";
import { currentMention } from "./filters.js";
import { goTo, setCurrent } from "./navigation.js";
import { literally, overlap } from "./offsets.js";
import { knownIds, suggest } from "./suggestions.js";

const NEW_TYPE = "";

export function offerTypes(select, chosen) {
  const types = new Set([...settings.types, ...typesInUse()].filter((type) => type !== "untyped")).add(
    chosen,
  );
  select.replaceChildren(...Array.from(types, (type) => make("option", { value: type }, type)));
  select.value = chosen;
}

/** Where some words stand: at the span `near` if they can, else as whole and `isFree` words, else nearest. */
export function locate(doc, words, near, isFree = () => true) {
  const flaws = (span) =>
    4 * doc.text.cutsWord(span) + 2 * !isFree(span) + (doc.text.slice(span) !== words.trim());
  const distance = (span) => Math.abs(span.start - near.start);
  const spans = words.trim() ? doc.text.matches(literally(words)) : [];
  return spans.sort(
    (a, b) => overlap(b, near) - overlap(a, near) || flaws(a) - flaws(b) || distance(a) - distance(b),
  )[0];
}

export function moveEdges(mention, span) {
  const { start, end } = mention.entity;
  if (span.start !== start || span.end !== end) changeMention("Moved the edges of", mention, span);
}

export function accept() {
  const mention = currentMention();
  if (mention?.verdict === "missed") goTo({ doc: mention.doc, key: addMention(mention.doc, mention.entity) });
  else if (mention && !mention.change) changeMention("Accepted", mention, {});
}

export function remove() {
  const mention = currentMention();
  if (mention && !mention.deleted && mention.verdict !== "missed")
    changeMention("Deleted", mention, { deleted: true });
}

export function spread() {
  if (currentMention()) applyToAlike(currentMention());
}

function retype(mention, type) {
  if (!type || type === typeOf(mention.entity)) return;
  changeMention(`Gave the type ${type} to`, mention, {
    type,
    ids: mention.original ? undefined : [],
    name: undefined,
  });
}

function relink(mention, typed) {
  const known = knownIds(mention);
  const ids = known.has(typed) ? [typed] : [...new Set(typed.split(/[\s,;]+/).filter(Boolean))];
  const odd = ids.find((id) => !known.has(id) && !/^[^:]+:./.test(id));
  if (odd)
    tell(`The ID is not changed: “${odd}” has no prefix. Take a suggestion, or write one like MESH:D001241.`);
  else if (!sameIds(ids, mention.entity.ids))
    changeMention("Changed the ID of", mention, { ids, name: known.get(ids[0])?.name });
}

function reword(mention, typed) {
  const span = locate(mention.doc, typed, mention.entity);
  if (span) moveEdges(mention, span);
  else tell(`The edges are not changed: “${typed}” is not in this document.`);
}

const typedFields = new Map([
  [byId("ids"), relink],
  [byId("wording"), reword],
  [byId("type-name"), retype],
]);
let typedIn = null;

function applyTyped() {
  const [field, mention] = [typedIn, currentMention()];
  typedIn = null;
  if (field && mention) typedFields.get(field)(mention, field.value.trim());
}

export function updateCard() {
  const [card, mention] = [byId("card"), currentMention()];
  const focused = card.contains(document.activeElement) && document.activeElement;
  card.hidden = !mention;
  if (!mention) return focused && byId("documents").focus({ preventScroll: true });
  const { entity, change, deleted } = mention;
  const isMiss = mention.verdict === "missed";
  byId("facts").replaceChildren(...factsOf(mention));
  offerTypes(byId("type"), typeOf(entity));
  byId("type").append(make("option", { value: NEW_TYPE }, "A new type…"));
  const values = {
    ids: entity.ids?.join(" ") ?? "",
    wording: entity.text.replace(/\s+/g, " "),
    "type-name": "",
  };
  for (const field of typedFields.keys()) if (field !== typedIn) field.value = values[field.id];
  const alike = editsLike(mention).length;
  byId("spread").textContent = `Apply to ${figure(alike)} more like it`;
  byId("accept").textContent = isMiss ? "Add this mention" : "Accept";
  const wanted = {
    editor: !deleted && !isMiss,
    naming: false,
    restore: change && (mention.original || deleted),
    spread: alike,
  };
  for (const [id, shown] of Object.entries(wanted)) byId(id).hidden = !shown;
  // These two keep their places, or a double click on one would reach its neighbour.
  setUsable(byId("accept"), !change);
  setUsable(byId("delete"), !deleted && !isMiss);
  if (focused && (!focused.isConnected || focused.closest("[hidden]"))) card.focus();
}

export function leaveCard() {
  applyTyped();
  if (currentMention()) goTo(currentMention());
}

for (const field of typedFields.keys()) {
  field.addEventListener("input", () => {
    typedIn = field;
  });
  field.addEventListener("change", applyTyped);
}
when("leaving", applyTyped);
addEventListener("beforeunload", applyTyped, { capture: true });
byId("ids").addEventListener("focus", () => suggest(currentMention(), ""));
byId("ids").addEventListener("input", ({ target }) => suggest(currentMention(), target.value.trim()));
byId("type").onchange = ({ target }) => {
  byId("naming").hidden = target.value !== NEW_TYPE;
  retype(currentMention(), target.value);
};
for (const button of byId("edges").children) {
  button.onclick = () => {
    const mention = currentMention();
    const span = mention.doc.text.nudged(mention.entity, button.dataset.edge, Number(button.dataset.by));
    if (span) moveEdges(mention, span);
  };
}
byId("accept").onclick = accept;
byId("delete").onclick = remove;
byId("restore").onclick = () => restoreMention(currentMention());
byId("spread").onclick = spread;
byId("close").onclick = () => {
  leaveCard();
  setCurrent(null);
};
