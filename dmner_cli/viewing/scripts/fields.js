// Fields that another tool may have written in any shape. What is not in ours is passed over.

import { settings } from "./dom.js";

export const listOf = (value) => (Array.isArray(value) ? value : []);
export const typeOf = (entity) => entity.type ?? "untyped";
export const idScoreOf = (entity) => (typeof entity.id_score === "number" ? entity.id_score : undefined);
export const contextsOf = (entity) =>
  settings.contexts.filter((name) => listOf(entity.context).includes(name));
export const isRelation = (value) => typeof value?.type === "string" && listOf(value.ids).length === 2;

export function cuesOf(entity) {
  const isCue = (cue) => Number.isInteger(cue?.start) && Number.isInteger(cue.end) && 0 <= cue.start;
  return listOf(entity.cues).filter((cue) => isCue(cue) && contextsOf(entity).includes(cue.context));
}

/** What a relation may call this mention. */
export function namesInRelations(entity) {
  return [...(entity.ids ?? []), ...(entity.hgvs ? [`${entity.gene}:${entity.hgvs}`] : [])];
}

/** The concepts that a mention names. One with no ID goes by its HGVS form, or else its wording. */
export function conceptsOf(entity) {
  const type = typeOf(entity);
  if (entity.ids?.length) {
    return [...new Set(entity.ids)].map((id, n) => ({
      key: `${type}\t${id}`,
      type,
      id,
      name: n ? "" : entity.name,
    }));
  }
  const wording = entity.hgvs
    ? `${entity.gene} ${entity.hgvs}`
    : entity.text.toLowerCase().replace(/\s+/g, " ");
  return [{ key: `${type}\t\t${wording}`, type, id: "", name: entity.hgvs }];
}
