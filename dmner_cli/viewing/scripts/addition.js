// A new mention, or new edges, from selected or typed words.

import { docAt } from "./articles.js";
import { locate, moveEdges, offerTypes } from "./card.js";
import { byId, settings, tell } from "./dom.js";
import { addMention } from "./editing.js";
import { currentMention } from "./filters.js";
import { spanOfRange } from "./marks.js";
import { goTo } from "./navigation.js";
import { overlap } from "./offsets.js";

/** The document, any selected span, and the control to go back to. */
let draft = null;

/** The mention that the selection overlaps: the current one, if it is among them. */
function movable() {
  const { doc, span } = draft;
  const under = doc.shown.filter(
    (each) => span && !each.deleted && each.verdict !== "missed" && overlap(each.entity, span),
  );
  return under.find((each) => each === currentMention()) ?? under[0];
}

export function offerAddition(doc, span, opener) {
  draft = { doc, span, opener };
  byId("addition").hidden = false;
  byId("panel").scrollTop = 0;
  byId("new-text").value = span ? doc.text.slice(span).replace(/\s+/g, " ") : "";
  offerTypes(byId("new-type"), byId("new-type").value || settings.types[0]);
  byId("move").hidden = !movable();
  byId("move").textContent = `Move “${movable()?.entity.text}” here`;
  if (!span) byId("new-text").focus();
}

/** Offer what is selected, if it starts in a document's text. Returns whether it does. */
export function offerSelection() {
  const selection = getSelection();
  const range = !selection.isCollapsed && selection.getRangeAt(0);
  const doc = range && docAt(range.startContainer);
  const span = doc?.view?.body.contains(range.startContainer) && spanOfRange(doc, doc.view.body, range);
  if (span) offerAddition(doc, span);
  return Boolean(span);
}

export function closeAddition() {
  if (byId("addition").contains(document.activeElement))
    (draft.opener ?? byId("documents")).focus({ preventScroll: true });
  if (!getSelection().isCollapsed) getSelection().removeAllRanges();
  byId("addition").hidden = true;
  draft = null;
}

function finish(mention) {
  closeAddition();
  goTo(mention);
}

/** Typed words are looked for where there is no mention yet, so that a name can be added again and again. */
function typedSpan(doc, words) {
  const isFree = (span) => !doc.mentions.some(({ entity, deleted }) => !deleted && overlap(entity, span));
  return locate(doc, words, draft.span ?? { start: 0, end: 0 }, isFree);
}

function addDraft() {
  const [{ doc }, words, type] = [draft, byId("new-text").value, byId("new-type").value];
  const isAsSelected = draft.span && words === doc.text.slice(draft.span).replace(/\s+/g, " ");
  const span = isAsSelected ? draft.span : typedSpan(doc, words);
  if (!span) return tell(`Nothing is added: “${words}” is not in document ${doc.record.id}.`);
  const twin = doc.mentions.find(
    ({ entity, deleted }) =>
      !deleted && entity.start === span.start && entity.end === span.end && entity.type === type,
  );
  if (twin) tell("That mention is already there.");
  finish(twin ?? { doc, key: addMention(doc, { ...span, type }) });
}

byId("add").onclick = addDraft;
byId("new-text").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.stopPropagation();
  addDraft();
};
byId("move").onclick = () => {
  const mention = movable();
  if (!mention) return;
  moveEdges(mention, draft.span);
  finish(mention);
};
byId("cancel").onclick = closeAddition;
