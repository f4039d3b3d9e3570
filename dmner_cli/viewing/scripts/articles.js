// The documents on the screen. Those near it are drawn again at once, and the rest between clicks.

import { documents, typesInUse } from "./documents.js";
import { byId, counted, make, settings, tell } from "./dom.js";
import { markReviewed } from "./editing.js";
import { isRelation, listOf, namesInRelations, typeOf } from "./fields.js";
import { choices, currentMention, isChosen } from "./filters.js";
import { linked, linkedId } from "./links.js";
import { paragraphsOf } from "./marks.js";

const SLICE_MS = 12;
const docOfArticle = new Map();
const nearScreen = new Set();
const outdated = new Set();
let drawingLater = 0;

const screenWatcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) nearScreen.add(drawn(docOfArticle.get(target)));
      else nearScreen.delete(docOfArticle.get(target));
    }
  },
  { rootMargin: "50%" },
);

export const docAt = (node) =>
  docOfArticle.get((node.closest ? node : node.parentElement)?.closest("article"));

/** It is complete for the types that the curator could see. */
export function toggleReviewed(doc) {
  if (doc.work.reviewed) return markReviewed(doc, null);
  const known = typesInUse().filter((type) => type !== "untyped");
  const all = new Set([...(known.length ? known : settings.types), ...(doc.record.annotated_types ?? [])]);
  const types = [...all].filter((type) => !choices.hiddenTypes.has(type));
  const seen = new Set(doc.shown.map(({ key }) => key));
  const unseen = doc.mentions.filter(
    ({ key, entity, change }) => !change && !seen.has(key) && types.includes(typeOf(entity)),
  );
  if (types.length && !unseen.length) return markReviewed(doc, types);
  doc.view.reviewed.checked = false;
  const hidden = types.length ? `${counted(unseen.length, "mention")} of this document` : "every type";
  tell(`Not marked as reviewed: the filters hide ${hidden}.`);
}

function addArticle(doc) {
  const view = {
    heading: make("h2", {}, linkedId(doc.record)),
    body: make("div", { className: "text" }),
    details: make("details", { ontoggle: () => drawDetails(doc) }, make("summary", {}), make("ul", {})),
    reviewed: make("input", { type: "checkbox", onchange: () => toggleReviewed(doc) }),
  };
  const add = make("button", { type: "button", className: "add" }, "Add a mention");
  const footer = make("footer", {}, view.details, add, make("label", {}, view.reviewed, "Reviewed"));
  view.article = make("article", {}, view.heading, view.body, footer);
  doc.view = view;
  docOfArticle.set(view.article, doc);
  byId("documents").append(view.article);
  screenWatcher.observe(view.article);
}

export function conceptWords({ name, id, type }) {
  return [make("b", {}, name), " ", id ? linked(id) : "no ID", " ", make("em", {}, type)];
}

function drawDetails(doc) {
  const { details } = doc.view;
  const [concepts, names] = [new Map(), new Map()];
  for (const { entity, concepts: own } of doc.shown.filter(({ deleted }) => !deleted)) {
    for (const concept of own) {
      concepts.set(concept.key, {
        ...concept,
        name: concept.name || concepts.get(concept.key)?.name || entity.text,
      });
    }
    for (const id of namesInRelations(entity)) names.set(id, entity.text);
  }
  const relations = listOf(doc.record.relations).filter(
    (each) => isRelation(each) && each.ids.every(names.has, names),
  );
  const counts = [
    counted(concepts.size, "concept"),
    ...(relations.length ? [counted(relations.length, "relation")] : []),
  ];
  details.firstChild.textContent = counts.join(", ");
  const relationWords = ({ type, ids, score }) => [
    ids.map((id) => names.get(id)).join(" and "),
    make("em", {}, ` ${type} ${typeof score === "number" ? score : ""}`),
  ];
  const items = details.open
    ? [...[...concepts.values()].map(conceptWords), ...relations.map(relationWords)]
    : [];
  details.lastChild.replaceChildren(...items.map((words) => make("li", {}, ...words)));
}

export const elementsOf = ({ doc, key }) => [...drawn(doc).view.body.querySelectorAll(`[data-key="${key}"]`)];

/** The document, brought up to date. Focus stays on the mention that had it. */
function drawn(doc) {
  if (!outdated.delete(doc)) return doc;
  const { heading, body, reviewed } = doc.view;
  const focused = body.contains(document.activeElement) && document.activeElement.dataset.key;
  body.replaceChildren(...paragraphsOf(doc));
  reviewed.checked = Boolean(doc.work.reviewed);
  heading.className = doc.work.reviewed ? "reviewed" : "";
  drawDetails(doc);
  if (doc === currentMention()?.doc) markCurrent();
  if (focused) (elementsOf({ doc, key: focused })[0] ?? reviewed).focus({ preventScroll: true });
  return doc;
}

let ringed = [];

export function markCurrent() {
  const mention = currentMention();
  const elements = mention ? elementsOf(mention) : [];
  for (const element of ringed) element.removeAttribute("aria-current");
  ringed = elements;
  for (const element of ringed) element.setAttribute("aria-current", "true");
}

function drawSome() {
  const until = performance.now() + SLICE_MS;
  for (const doc of outdated) if (performance.now() < until) drawn(doc);
  drawingLater = outdated.size && setTimeout(drawSome, SLICE_MS);
  byId("documents").ariaBusy = outdated.size > 0;
}

function drawAll() {
  for (const doc of outdated) drawn(doc);
}

const sameMentions = (a, b) =>
  a.length === b.length && a.every(({ key, verdict }, n) => key === b[n].key && verdict === b[n].verdict);

export function updateArticles() {
  const isFirst = !docOfArticle.size;
  for (const doc of documents) {
    if (!doc.view) addArticle(doc);
    if (doc.view.article.hidden === doc.visible) doc.view.article.hidden = !doc.visible;
    if (!doc.visible) continue;
    const looks = `${doc.revision} ${choices.pattern} ${doc.shown.some(isChosen) && choices.concept}`;
    if (looks !== doc.view.looks || !sameMentions(doc.shown, doc.view.shown)) outdated.add(doc);
    Object.assign(doc.view, { looks, shown: doc.shown });
  }
  if (isFirst) drawAll();
  for (const doc of nearScreen) if (doc.visible) drawn(doc);
  clearTimeout(drawingLater);
  drawSome();
  document.body.classList.toggle("unlabelled", !byId("labels").checked);
}

addEventListener("beforeprint", drawAll);
