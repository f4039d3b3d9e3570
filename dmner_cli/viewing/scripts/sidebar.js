// The counts, the types and the table of concepts.

import { documents, typesInUse } from "./documents.js";
import { announce, byId, counted, figure, make, styleOf } from "./dom.js";
import { typeOf } from "./fields.js";
import { choices, chooseConcept, inView, isSought } from "./filters.js";
import { linked } from "./links.js";

const TABLE_ROWS = 50;
const [typeRows, conceptRows] = [new Map(), new Map()];

/** Rows are reused, and the one that has the focus is not even moved. */
function arrange(parent, rows) {
  const wanted = new Set(rows);
  for (const row of [...parent.children]) if (!wanted.has(row)) row.remove();
  const fixed = rows.findIndex((row) => row.contains(document.activeElement));
  if (fixed < 0) return parent.append(...rows);
  parent.prepend(...rows.slice(0, fixed));
  parent.append(...rows.slice(fixed + 1));
}

function rowOf(rows, key, build) {
  if (!rows.has(key)) rows.set(key, build());
  return rows.get(key);
}

function typeRow(type, count) {
  const row = rowOf(typeRows, type, () => {
    const box = make("input", { type: "checkbox", checked: !choices.hiddenTypes.has(type), value: type });
    box.oninput = () => {
      choices.hiddenTypes[box.checked ? "delete" : "add"](type);
      announce("filters");
    };
    return make("label", {}, box, make("mark", { className: styleOf(type) }, type), make("span", {}));
  });
  row.lastChild.textContent = figure(count);
  return row;
}

function conceptRow({ key, type, id, name, mentions, docs }) {
  const row = rowOf(conceptRows, key, () => {
    const title = "Show only the documents that mention this";
    const button = make(
      "button",
      { type: "button", title },
      make("mark", { className: styleOf(type) }, name),
    );
    button.onclick = ({ detail }) => {
      // The second click of a double click must not take the first one back.
      if (detail < 2 || key !== choices.concept) chooseConcept(key === choices.concept ? null : key);
    };
    const about = make("small", {}, `${type} `, id ? linked(id) : "no ID");
    return make("tr", {}, make("td", {}, button, about), make("td", {}), make("td", {}));
  });
  row.querySelector("button").ariaPressed = key === choices.concept;
  row.cells[1].textContent = figure(mentions);
  row.cells[2].textContent = figure(docs);
  return row;
}

/** The chosen concept has no say in these counts, so that choosing one moves no row. */
function countConcepts() {
  const counts = new Map();
  for (const doc of documents.filter(({ found }) => found)) {
    for (const { entity, concepts, deleted } of doc.shown) {
      for (const { key, type, id, name } of deleted ? [] : concepts) {
        const concept = rowOf(counts, key, () => ({ key, type, id, mentions: 0, docs: 0, names: [] }));
        concept.mentions += 1;
        concept.docs += concept.lastIn !== doc;
        concept.lastIn = doc;
        concept.names.push(name || entity.text);
      }
    }
  }
  return counts;
}

function tallied(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** A corpus gives no preferred names, so a concept goes by its commonest wording. */
const commonestName = ({ names }) => [...tallied(names)].reduce((a, b) => (b[1] > a[1] ? b : a))[0];

function updateConcepts() {
  const counts = countConcepts();
  const concepts = [...counts.values()];
  for (const each of concepts)
    each.sought = Boolean(choices.pattern) && (isSought(each.id) || isSought(each.names[0]));
  const top = concepts.sort((a, b) => b.sought - a.sought || b.mentions - a.mentions).slice(0, TABLE_ROWS);
  const rows = top.map((concept) => conceptRow({ ...concept, name: commonestName(concept) }));
  arrange(byId("concepts").tBodies[0], rows);
  const chosen = counts.get(choices.concept);
  byId("chosen").hidden = !choices.concept;
  const name = chosen ? commonestName(chosen) : choices.concept?.split("\t").at(-1);
  byId("chosen").firstChild.textContent = `Documents that mention ${name}`;
}

function verdictBadge([verdict, n]) {
  const words = ["false alarm", "wrong ID"].includes(verdict)
    ? counted(n, verdict)
    : `${figure(n)} ${verdict}`;
  const badge = make("mark", { className: "t5" }, verdict === "no ID" ? `${figure(n)} with no ID` : words);
  badge.dataset.verdict = verdict;
  return badge;
}

function updateVerdicts(mentions) {
  const counts = tallied(mentions.map(({ verdict }) => verdict));
  // Whether a badge is there does not depend on the chosen concept either.
  const occurs = (verdict) =>
    documents.some((doc) => doc.found && doc.shown.some((each) => each.verdict === verdict));
  const verdicts = ["right", "missed", "false alarm", ...["wrong ID", "no ID", "not scored"].filter(occurs)];
  byId("verdicts").replaceChildren(
    ...verdicts.map((verdict) => verdictBadge([verdict, counts.get(verdict) ?? 0])),
  );
}

export function updateSidebar() {
  const visible = documents.filter((doc) => doc.visible);
  const among = visible.length < documents.length ? `${figure(visible.length)} of ` : "";
  byId("summary").textContent =
    `${counted(inView.length, "mention")} in ${among}${counted(documents.length, "document")}`;
  const counts = tallied(inView.map(({ entity }) => typeOf(entity)));
  const rows = [...new Set([...typesInUse(), ...choices.hiddenTypes])].map((type) =>
    typeRow(type, counts.get(type) ?? 0),
  );
  arrange(byId("types"), [byId("types").firstChild, ...rows]);
  byId("threshold").value = Number(byId("score").value).toFixed(2);
  byId("scored").hidden = !documents.some((doc) => doc.record.entities?.some((entity) => "score" in entity));
  const hasGold = documents.some((doc) => doc.gold);
  byId("judged").hidden = byId("verdicts").hidden = !hasGold;
  if (hasGold) updateVerdicts(inView);
  updateConcepts();
}

byId("chosen").lastChild.onclick = () => {
  chooseConcept(null);
  byId("next").focus();
};
