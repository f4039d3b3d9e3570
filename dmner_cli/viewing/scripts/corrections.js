// What a curator's work makes of a record. The record itself is never changed.
//
// The work on a document is { changes, reviewed }. `reviewed` lists the types that are complete in it.
// `changes` has one for each mention that was touched, under its place in the record's list, or a later
// place if it was added. A change may have start and end, type, ids with a name, and `deleted`; one with
// none of them accepts the mention. It is `copied` if it came from a mention like this one.

import { cuesOf, isRelation, namesInRelations } from "./fields.js";
import { byPlace, overlap } from "./offsets.js";

const OF_THE_LINK = ["name", "similarity", "id_score", "candidates", "xrefs", "taxon", "ortholog"];
const OF_THE_TYPE = ["score", "votes", "hgvs", "gene"];
const OF_THE_EDGES = ["score", "votes", "hgvs", "similarity", "id_score", "candidates"];

export const sameIds = (a = [], b = []) => a.length === b.length && a.every((id, n) => id === b[n]);

/** The entity with a change made to it, less the fields that are then stale. */
export function corrected(original, change, text) {
  if (!change) return original;
  const { start = original.start, end = original.end, type = original?.type } = change;
  const entity = { ...original, start, end, text: text.slice({ start, end }), ...(type && { type }) };
  const moved = start !== original?.start || end !== original.end;
  const retyped = type !== original?.type;
  // An ID belongs to its type, but an untyped mention may have had one all along.
  const ids = change.ids ?? (retyped && original?.type && original.ids ? [] : original?.ids);
  const relinked = !sameIds(ids, original?.ids);
  const stale = [
    ...(moved ? OF_THE_EDGES : []),
    ...(retyped ? OF_THE_TYPE : []),
    ...(relinked ? OF_THE_LINK : []),
  ];
  if (retyped && original?.type) stale.push(...OF_THE_LINK);
  if (moved && cuesOf(entity).some((cue) => overlap(cue, entity))) stale.push("context", "cues");
  for (const field of stale) delete entity[field];
  if (ids) entity.ids = ids;
  if (change.name && !entity.name && ids.length) entity.name = change.name;
  if (!original) entity.curation = "added";
  else if (moved || retyped || relinked) entity.curation = "corrected";
  else if (!["added", "corrected"].includes(entity.curation)) entity.curation = "accepted";
  return entity;
}

/** Each mention, the deleted ones too. */
export function mentionsOf(record, changes, text) {
  const originals = record.entities ?? [];
  return [...new Set([...Object.keys(originals), ...Object.keys(changes)])]
    .map((key) => {
      const [original, change] = [originals[key], changes[key]];
      return {
        key,
        original,
        change,
        entity: corrected(original, change, text),
        deleted: Boolean(change?.deleted),
      };
    })
    .sort((a, b) => byPlace(a.entity, b.entity));
}

/** The record to export. */
export function correctedRecord(record, { changes, reviewed }, text) {
  const mentions = mentionsOf(record, changes, text);
  const kept = mentions.filter(({ deleted }) => !deleted).map(({ entity }) => entity);
  const named = new Set(kept.flatMap(namesInRelations));
  const gone = new Set((record.entities ?? []).flatMap(namesInRelations).filter((id) => !named.has(id)));
  const result = { ...record };
  if (record.entities || kept.length || reviewed) {
    result.entities = kept.map(({ ...entity }) => {
      if (gone.has(entity.gene)) delete entity.gene;
      return entity;
    });
  }
  if (Array.isArray(record.relations)) {
    const isStale = (id) => gone.has(id) || gone.has(String(id).split(":", 2).join(":"));
    result.relations = record.relations.filter(
      (relation) => !(isRelation(relation) && relation.ids.some(isStale)),
    );
  }
  if (record.unknown) {
    const settled = mentions.filter(({ change }) => change);
    result.unknown = record.unknown.filter((span) => !settled.some(({ entity }) => overlap(span, entity)));
  }
  // Without this key, a record would say that it is complete for every type.
  result.annotated_types = reviewed ?? [];
  if (reviewed) result.curation = "reviewed";
  else if (result.curation === "reviewed") delete result.curation;
  return result;
}
