// The page's documents, each with the curator's work on it.

import { mentionsOf } from "./corrections.js";
import { conceptsOf, typeOf } from "./fields.js";
import { CodePoints } from "./offsets.js";

export const documents = [];

class Doc {
  /** `line` is the record's JSON, which is kept for the export. */
  constructor(line, gold) {
    Object.assign(this, { line, gold, number: documents.length, record: JSON.parse(line), revision: 0 });
    this.text = new CodePoints(this.record.text);
    const { curation, annotated_types: types } = this.record;
    this.untouched = { changes: {}, reviewed: curation === "reviewed" && types?.length ? types : null };
    this.setWork(this.untouched);
  }

  /** A piece of work is never altered, so that undoing is putting back an earlier one. */
  setWork(work) {
    const mentions = mentionsOf(this.record, work.changes, this.text);
    this.mentions = mentions.map((mention) => ({
      ...mention,
      doc: this,
      concepts: conceptsOf(mention.entity),
    }));
    const versions = mentions.flatMap(({ entity, original }) => [entity, original ?? entity]);
    this.types = new Set([...versions, ...(this.gold?.entities ?? [])].map(typeOf));
    this.work = work;
    this.revision += 1;
  }

  get isTouched() {
    return this.work !== this.untouched;
  }

  get isUnexported() {
    return this.isTouched && this.work !== this.exported;
  }
}

export function addDocument(line, gold) {
  documents.push(new Doc(line, gold));
  return documents.at(-1);
}

/** The types of all the mentions, before and after correction, and of the gold ones. */
export function typesInUse() {
  const types = new Set();
  for (const doc of documents) for (const type of doc.types) types.add(type);
  return [...types].sort((a, b) => a.localeCompare(b, "en"));
}
