// What the card says about a mention.

import { conceptWords } from "./articles.js";
import { make, styleOf } from "./dom.js";
import { contextsOf, cuesOf, idScoreOf, typeOf } from "./fields.js";
import { chooseConcept } from "./filters.js";
import { linked } from "./links.js";
import { goTo } from "./navigation.js";
import { overlap } from "./offsets.js";

const FIGURES = ["score", "similarity", "votes"];
const NAMES = ["taxon", "ortholog", "hgvs", "gene"];

function contextRows({ doc, entity }) {
  return contextsOf(entity).map((context) => {
    const cues = cuesOf(entity).filter((cue) => cue.context === context);
    return [context, cues.map((cue) => `“${doc.text.slice(cue)}”`).join(", ")];
  });
}

function factRows(mention) {
  const { entity, verdict, answer, deleted } = mention;
  const holding = (kind, names) => names.filter((name) => entity[name]?.constructor === kind);
  return [
    ...(verdict ? [["verdict", verdict]] : []),
    ...(answer && verdict !== "right" ? answer.ids.map((id) => ["gold ID", linked(id)]) : []),
    ...(idScoreOf(entity) === undefined ? [] : [["id_score", entity.id_score]]),
    ...holding(Number, FIGURES).map((name) => [name, entity[name]]),
    ...holding(String, NAMES).map((name) => [name, linked(entity[name])]),
    ...contextRows(mention),
    ...holding(String, ["curation"]).map((name) => [name, deleted ? "deleted" : entity[name]]),
  ];
}

/** An inner mention can cover an outer one, which a pointer then cannot reach. */
function overlapping({ doc, key, entity }) {
  const others = doc.shown.filter((other) => other.key !== key && overlap(other.entity, entity));
  return others.map((other) => {
    const words = `Also here: ${other.entity.text} (${other.verdict ?? typeOf(other.entity)})`;
    return make("li", {}, make("button", { type: "button", onclick: () => goTo(other) }, words));
  });
}

export function factsOf(mention) {
  const { entity, concepts, deleted } = mention;
  const heading = make(deleted ? "del" : "mark", { className: styleOf(typeOf(entity)) }, entity.text);
  const items = concepts.map((each) => make("li", {}, ...conceptWords({ ...each, name: each.name ?? "" })));
  const rows = factRows(mention).flatMap(([name, value]) => [
    make("dt", {}, name),
    " ",
    make("dd", {}, value),
  ]);
  const find = make("button", { type: "button" }, "Find this concept");
  find.onclick = () => {
    chooseConcept(concepts[0].key);
    goTo(mention);
  };
  const ways = make("ul", {}, make("li", {}, find), ...overlapping(mention));
  return [make("h3", {}, heading), make("ul", {}, ...items), make("dl", {}, ...rows), ways];
}
