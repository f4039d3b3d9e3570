// Work is kept in the browser as soon as it is done, under a digest of its record. So it is found again in
// any page that has the record, wherever the file has been moved.

import { documents } from "./documents.js";
import { announce, counted, warn } from "./dom.js";

const FORMAT_VERSION = 1;
const keys = new Map();
const copies = new Map();
let workedHere = false;

/** Two FNV-style hashes. `crypto.subtle` is asynchronous, and missing from a page served without TLS. */
function digest(string) {
  let [a, b] = [0x811c9dc5, string.length];
  for (let n = 0; n < string.length; n += 1) {
    a = Math.imul(a ^ string.charCodeAt(n), 0x01000193);
    b = Math.imul(b ^ (b >>> 15) ^ string.charCodeAt(n), 0x5bd1e995);
  }
  return `${(a >>> 0).toString(36)}-${(b >>> 0).toString(36)}`;
}

const textOfKey = (key) => key.split(":", 2).join(":");

function load(doc, stored) {
  try {
    const { version, changes, reviewed, exported } = JSON.parse(stored ?? "{}");
    if (stored && (version !== FORMAT_VERSION || !(reviewed === null || Array.isArray(reviewed)))) {
      throw new TypeError("not this release's format");
    }
    doc.setWork(stored ? { changes, reviewed } : doc.untouched);
    doc.exported = exported ? doc.work : null;
  } catch {
    const problem = `The stored work on document ${doc.record.id} is damaged, or from a later dmner.`;
    warn("damaged", `${problem} It is not shown, and correcting that document replaces it.`);
  }
}

/** Give new documents the work that was done on them before. */
export function restoreWork(docs) {
  for (const doc of docs) {
    const key = `dmner:${digest(`${doc.record.id}\n${doc.record.text}`)}:${digest(doc.line)}`;
    copies.set(key, (copies.get(key) ?? 0) + 1);
    keys.set(doc, `${key}:${copies.get(key)}`);
  }
  let stored;
  try {
    stored = new Map(Object.entries(localStorage));
  } catch {
    return; // Nothing was kept here. The first correction says that nothing can be.
  }
  for (const doc of docs) if (stored.has(keys.get(doc))) load(doc, stored.get(keys.get(doc)));
  const [own, texts] = [new Set(keys.values()), new Set(Array.from(keys.values(), textOfKey))];
  const stranded = [...stored].filter(
    ([key, value]) => texts.has(textOfKey(key)) && !own.has(key) && value.endsWith('"exported":false}'),
  );
  const problem = `This browser has unexported work on another tagging of ${counted(stranded.length, "document")}.`;
  warn("stranded", stranded.length ? `${problem} To export it, open a page with those records.` : "");
}

const unsaved = new Set();

export function saveWork(docs) {
  workedHere = true;
  for (const doc of new Set([...docs, ...unsaved])) {
    const stored = JSON.stringify({ version: FORMAT_VERSION, ...doc.work, exported: !doc.isUnexported });
    try {
      if (doc.isTouched) localStorage.setItem(keys.get(doc), stored);
      else localStorage.removeItem(keys.get(doc));
      unsaved.delete(doc);
    } catch {
      unsaved.add(doc);
    }
  }
  const problem =
    "This browser cannot keep your work: its storage is full or blocked. Export before you leave.";
  warn("unsaved", unsaved.size ? problem : "");
}

export function forgetWork() {
  for (const doc of documents) doc.setWork(doc.untouched);
  saveWork(documents);
}

// Another tab's work shows here at once, so that neither tab overwrites it.
addEventListener("storage", ({ key, newValue }) => {
  if (key === null) return saveWork(documents.filter((doc) => doc.isTouched));
  const doc = documents.find((each) => keys.get(each) === key);
  if (!doc) return;
  load(doc, newValue);
  announce("work");
});

// A private window forgets its storage, and a page cannot tell that it is in one.
addEventListener("beforeunload", (event) => {
  if (workedHere && documents.some((doc) => doc.isUnexported)) event.preventDefault();
});
