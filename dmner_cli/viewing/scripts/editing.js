// Every act of a curator, and undoing it.

import { documents } from "./documents.js";
import { announce, counted, tell } from "./dom.js";
import { typeOf } from "./fields.js";
import { choices } from "./filters.js";
import { literally, overlap } from "./offsets.js";
import { saveWork } from "./storage.js";

export const acts = { done: [], undone: [] };

/** Give documents other work, and return what it would take to put them back. */
function replaceWork(works) {
  const reverse = works.map(({ doc, work }) => ({ doc, work: doc.work, over: work }));
  for (const { doc, work } of works) doc.setWork(work);
  saveWork(works.map(({ doc }) => doc));
  return reverse;
}

function act(name, works) {
  acts.done.push({ name, works: replaceWork(works) });
  acts.undone.length = 0;
  tell(`${name}.`);
  announce("work");
}

function reverseLast(from, to, verb) {
  if (!from.length) return;
  const { name, works } = from.pop();
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  if (works.every(({ doc, over }) => same(doc.work, over))) {
    to.push({ name, works: replaceWork(works) });
    tell(`${verb}: ${name}.`);
  } else tell(`Not ${verb.toLowerCase()}, since another tab has changed the document: ${name}.`);
  announce("work");
}

export const undo = () => reverseLast(acts.done, acts.undone, "Undone");
export const redo = () => reverseLast(acts.undone, acts.done, "Redone");

function freeKey(doc, changes = doc.work.changes) {
  const last = Object.keys(changes).reduce((most, key) => Math.max(most, key), -1);
  return String(Math.max(last + 1, doc.record.entities?.length ?? 0));
}

/** One act of many changes. One with no key adds a mention, and no change restores one. */
function changeAll(name, edits) {
  const works = new Map();
  for (const { doc, key, change } of edits) {
    if (!works.has(doc)) works.set(doc, { ...doc.work, changes: { ...doc.work.changes } });
    const work = works.get(doc);
    if (change) work.changes[key ?? freeKey(doc, work.changes)] = change;
    else delete work.changes[key];
    // As if the document had been marked after this change.
    if (work.reviewed && change?.type && !change.copied && !choices.hiddenTypes.has(change.type)) {
      work.reviewed = [...new Set([...work.reviewed, change.type])];
    }
  }
  const each = Array.from(works, ([doc, work]) => ({ doc, work }));
  act(name, each);
}

const quotedText = ({ text }) => `“${text.length > 40 ? `${text.slice(0, 40)}…` : text}”`;

export function changeMention(verb, mention, fields) {
  const change = { ...mention.change, ...fields, copied: undefined };
  changeAll(`${verb} ${quotedText(mention.entity)}`, [{ ...mention, change }]);
}

export function restoreMention(mention) {
  const change = mention.original ? undefined : { ...mention.change, deleted: undefined };
  changeAll(`Restored ${quotedText(mention.entity)}`, [{ ...mention, change }]);
}

/** Returns the new mention's key. */
export function addMention(doc, { start, end, type, ids = [] }) {
  const [key, text] = [freeKey(doc), doc.text.slice({ start, end })];
  changeAll(`Added ${quotedText({ text })}`, [{ doc, key, change: { start, end, type, ids } }]);
  return key;
}

export function markReviewed(doc, types) {
  const name = `Marked ${doc.record.id} as ${types ? `reviewed for ${types.join(", ")}` : "not reviewed"}`;
  act(name, [{ doc, work: { ...doc.work, reviewed: types } }]);
}

export function discardWork() {
  const works = documents.filter((doc) => doc.isTouched).map((doc) => ({ doc, work: doc.untouched }));
  if (works.length) act(`Discarded the work on ${counted(works.length, "document")}`, works);
}

/** A sentence's capital makes no other name, but "CAT" is not "cat". */
const spelling = (text) => text.replace(/^\p{Lu}(?=\p{Ll})/u, (capital) => capital.toLowerCase());
const likeness = (entity) => `${spelling(entity.text)}\t${typeOf(entity)}\t${entity.ids ?? ""}`;
const effect = ({ entity, deleted }) => `${likeness(entity)}\t${deleted}`;
/** What was decided about a mention of its own is not overruled. */
const isOpen = ({ change, entity }) => (change ? change.copied : !entity.curation);

function likeTagged(model) {
  const { original, entity } = model;
  const [wanted, outcome] = [likeness(original), effect(model)];
  const edits = [];
  for (const doc of documents) {
    for (const mention of doc.mentions) {
      const other = mention.original;
      if (other?.text.length !== original.text.length || !isOpen(mention) || likeness(other) !== wanted)
        continue;
      const span = {
        start: other.start + entity.start - original.start,
        end: other.end + entity.end - original.end,
      };
      const moved = span.start !== other.start || span.end !== other.end;
      const fits = span.start >= 0 && spelling(doc.text.slice(span)) === spelling(entity.text);
      if (!fits || (moved && doc.text.cutsWord(span) && !model.doc.text.cutsWord(entity))) continue;
      if (mention.change && effect(mention) === outcome) continue;
      edits.push({ doc, key: mention.key, change: { ...model.change, ...span, copied: true } });
    }
  }
  return edits;
}

function likeAdded(model) {
  const [pattern, wanted] = [literally(model.entity.text), spelling(model.entity.text)];
  return documents.flatMap((doc) =>
    doc.text.matches(pattern).flatMap((span) => {
      if (spelling(doc.text.slice(span)) !== wanted || doc.text.cutsWord(span)) return [];
      const edit = { doc, change: { ...model.change, ...span, copied: true } };
      const here = doc.mentions.filter(
        ({ entity, original, deleted }) => overlap(entity, span) && !(original && deleted),
      );
      if (!here.length) return model.deleted ? [] : [edit];
      const copy = here.find(
        (each) => !each.original && each.change.copied && spelling(each.entity.text) === wanted,
      );
      return copy && effect(copy) !== effect(model) ? [{ ...edit, key: copy.key }] : [];
    }),
  );
}

/** The edits that would do to all mentions like this one what has been done to it. */
export function editsLike(mention) {
  if (!mention.change) return [];
  return mention.original ? likeTagged(mention) : likeAdded(mention);
}

export function applyToAlike(mention) {
  const edits = editsLike(mention);
  if (edits.length) changeAll(`Applied to ${edits.length} more like ${quotedText(mention.entity)}`, edits);
}
