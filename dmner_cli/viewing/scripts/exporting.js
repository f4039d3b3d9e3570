// The corrected records, as a file.

import { correctedRecord } from "./corrections.js";
import { documents } from "./documents.js";
import { announce, byId, counted, make, tell } from "./dom.js";
import { saveWork } from "./storage.js";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const DISGUISE = `number-${crypto.getRandomValues(new Uint32Array(4)).join("-")}:`;

/** JavaScript would round a long integer, and make 1.0 a 1. Such numbers travel as strings. */
function exportedLine(doc) {
  const isSafe = (token) => token[0] === '"' || String(Number(token)) === token;
  const disguised = doc.line.replace(STRING_OR_NUMBER, (token) =>
    isSafe(token) ? token : `"${DISGUISE}${token}"`,
  );
  const line = JSON.stringify(correctedRecord(JSON.parse(disguised), doc.work, doc.text));
  return `${line.replace(new RegExp(`"${DISGUISE}([^"]+)"`, "g"), "$1")}\n`;
}

byId("export").onclick = () => {
  const docs = documents.filter((doc) => byId("scope").value === "all" || doc.work.reviewed);
  if (!docs.length) return tell(`There is no ${documents.length ? "reviewed " : ""}document to export.`);
  const href = URL.createObjectURL(new Blob(docs.map(exportedLine), { type: "application/x-ndjson" }));
  make("a", { href, download: "corrected.jsonl" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  for (const doc of docs) doc.exported = doc.work;
  saveWork(docs.filter((doc) => doc.isTouched));
  const reviewed = docs.filter((doc) => doc.work.reviewed).length;
  tell(`Exported ${counted(docs.length, "document")}, ${reviewed} of them reviewed.`);
  announce("work");
};
