// IDs to offer for what is typed: the mention's candidates, the page's concepts, and the server's dictionary.

import { documents } from "./documents.js";
import { byId, make, settings } from "./dom.js";
import { listOf } from "./fields.js";
import { post } from "./requests.js";

const OFFERED = 20;
const looked = new Map();

const candidatesOf = (entity) => listOf(entity?.candidates).filter((each) => typeof each?.id === "string");

/** Every ID that the page knows of, with its name and type. */
export function knownIds({ original }) {
  const known = new Map([...candidatesOf(original), ...looked.values()].map((each) => [each.id, each]));
  for (const doc of documents) {
    for (const { concepts, entity } of doc.mentions) {
      for (const each of concepts) {
        if (each.id && !known.get(each.id)?.name) known.set(each.id, { ...each, wording: entity.text });
      }
    }
  }
  return known;
}

function offer(mention, typed) {
  const wanted = typed.toLowerCase();
  const fits = ({ id, name, wording }) =>
    `${id} ${name ?? ""} ${wording ?? ""}`.toLowerCase().includes(wanted);
  const found = [...knownIds(mention).values()].filter(fits);
  const offered = wanted ? found : candidatesOf(mention.original);
  // The browser leaves out an option that does not hold the typed words.
  const label = ({ name, wording, type }) =>
    `${[...new Set([name, wording])].filter(Boolean).join(": ")} (${type})`;
  const options = offered
    .slice(0, OFFERED)
    .map((each) => make("option", { value: each.id, label: label(each) }));
  byId("suggestions").replaceChildren(...options);
}

let asking = 0;

export function suggest(mention, typed) {
  offer(mention, typed);
  clearTimeout(asking);
  if (!settings.served || typed.length < 2 || typed.includes(":")) return;
  asking = setTimeout(async () => {
    // Suggestions are a convenience, so a failure only leaves the page's own.
    const [line] = await post("names", "application/json", JSON.stringify(typed)).catch(() => []);
    const [entity] = line ? JSON.parse(line).entities : [];
    const linkedTo = entity?.ids?.length ? [{ id: entity.ids[0], name: entity.name, type: entity.type }] : [];
    for (const each of [...candidatesOf(entity), ...linkedTo])
      looked.set(each.id, { ...each, wording: typed });
    if (byId("ids").value.trim() === typed) offer(mention, typed);
  }, 200);
}
