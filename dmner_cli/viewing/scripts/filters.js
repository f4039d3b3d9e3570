// What is shown. The choices are kept in the address, after its #, which no server is sent.

import { documents } from "./documents.js";
import { announce, byId } from "./dom.js";
import { typeOf } from "./fields.js";
import { literally } from "./offsets.js";
import { judged, MISTAKES } from "./verdicts.js";

const CONTROLS = ["search", "score", "labels", "nonempty", "unreviewed", "mistakes", "doubtful"].map(byId);
const remembered = new URLSearchParams(location.hash.slice(1));

export const choices = {
  hiddenTypes: new Set(remembered.getAll("hide")),
  concept: remembered.get("concept"),
  /** The current mention, as its document's number and its key. */
  place: remembered.get("at"),
  pattern: null,
};

/** The mentions that the visible documents show, less the deleted ones. */
export const inView = [];

for (const control of CONTROLS) {
  if (remembered.has(control.id) && control.type === "checkbox") control.checked = !control.defaultChecked;
  else if (remembered.has(control.id)) control.value = remembered.get(control.id);
  control.addEventListener("input", () => announce(control.id === "doubtful" ? "current" : "filters"));
}

export function rememberChoices() {
  const kept = new URLSearchParams(Array.from(choices.hiddenTypes, (type) => ["hide", type]));
  for (const { id, type, value, defaultValue, checked, defaultChecked } of CONTROLS) {
    if (type === "checkbox" ? checked !== defaultChecked : value !== defaultValue) {
      kept.set(id, type === "checkbox" ? checked : value);
    }
  }
  if (choices.concept) kept.set("concept", choices.concept);
  if (choices.place) kept.set("at", choices.place);
  try {
    history.replaceState(null, "", `#${kept}`);
  } catch {
    // A notebook's frame has no address of its own.
  }
}

export function chooseConcept(key) {
  choices.concept = key;
  announce("filters");
  scrollTo(0, 0);
}

export const isChosen = ({ concepts, deleted }) =>
  !deleted && concepts.some(({ key }) => key === choices.concept);
export const isSought = (value) => typeof value === "string" && value.search(choices.pattern) >= 0;

/** Whether the search finds the mention's concept. */
export function namesSought({ entity, deleted }) {
  if (!choices.pattern || deleted) return false;
  return [entity.name, entity.hgvs, entity.ortholog, ...(entity.ids ?? []), ...(entity.xrefs ?? [])].some(
    isSought,
  );
}

/** As in `filter | score`, the mentions below the threshold are gone before any is judged. */
function scoredMentions(doc, least) {
  const state = `${doc.revision} ${least}`;
  if (doc.scored?.state !== state) {
    const kept = doc.mentions.filter(({ entity }) => !least || (entity.score ?? 1) >= least);
    doc.scored = { state, mentions: doc.gold ? judged(doc, kept) : kept };
  }
  return doc.scored.mentions;
}

/** Give each document its `shown` mentions, whether it is `found`, and whether the concept leaves it `visible`. */
export function applyFilters() {
  const [least, search] = [Number(byId("score").value), byId("search").value.trim()];
  const onlyMistakes = byId("mistakes").checked && documents.some((doc) => doc.gold);
  const [needsMention, skipReviewed] = [byId("nonempty").checked || onlyMistakes, byId("unreviewed").checked];
  choices.pattern = search ? literally(search) : null;
  const isWanted = ({ entity, verdict }) =>
    !choices.hiddenTypes.has(typeOf(entity)) && (!onlyMistakes || MISTAKES.includes(verdict));
  inView.length = 0;
  for (const doc of documents) {
    doc.shown = scoredMentions(doc, least).filter(isWanted);
    doc.found =
      (!needsMention || doc.shown.some(({ deleted }) => !deleted)) &&
      !(skipReviewed && doc.work.reviewed) &&
      (!search || isSought(doc.record.id) || isSought(doc.record.text) || doc.shown.some(namesSought));
    // A deleted mention keeps its document in view, so that the curator's place is not lost.
    const hasConcept = ({ concepts }) => concepts.some(({ key }) => key === choices.concept);
    doc.visible = doc.found && (!choices.concept || doc.shown.some(hasConcept));
    if (doc.visible) for (const mention of doc.shown) if (!mention.deleted) inView.push(mention);
  }
}

export const placeOf = ({ doc, key }) => `${doc.number}.${key}`;

/** The mention whose card is open, also if a change has just taken it out of what is shown. */
export function currentMention() {
  const [number, wanted] = choices.place?.split(".") ?? [];
  const doc = documents[number];
  return doc?.shown?.find(({ key }) => key === wanted) ?? doc?.mentions.find(({ key }) => key === wanted);
}
