// The served page's box and files. Their records are kept in IndexedDB, which has room for many.

import { addDocument, documents } from "./documents.js";
import { announce, byId, counted, settings, tell, warn } from "./dom.js";
import { post } from "./requests.js";
import { forgetWork, restoreWork } from "./storage.js";

const BATCHES = "batches";

/** Run one request on the store, and give its result once that is on disk. */
function inDatabase(mode, request) {
  return new Promise((resolve, reject) => {
    const connecting = indexedDB.open("dmner", 1);
    connecting.onupgradeneeded = () => connecting.result.createObjectStore(BATCHES, { autoIncrement: true });
    connecting.onerror = () => reject(connecting.error);
    connecting.onsuccess = () => {
      const transaction = connecting.result.transaction(BATCHES, mode);
      const asked = request(transaction.objectStore(BATCHES));
      transaction.oncomplete = () => resolve(asked.result);
      transaction.onabort = () => reject(transaction.error);
      connecting.result.close();
    };
  });
}

function showLines(lines) {
  const docs = lines.map((line) => addDocument(line));
  restoreWork(docs);
  announce("work");
  return docs;
}

/** Returns whether the server took it. */
async function annotate(name, route, contentType, body) {
  tell(`Annotating ${name}…`);
  warn(`intake ${name}`);
  let lines;
  try {
    lines = await post(route, contentType, body);
  } catch (error) {
    tell("");
    warn(`intake ${name}`, `Could not annotate ${name}: ${error.message}.`);
    return false;
  }
  await inDatabase("readwrite", (store) => store.add(lines)).catch(() =>
    warn("documents", "This browser cannot keep these documents for a reload. Export before you leave."),
  );
  const shown = showLines(lines).filter((doc) => doc.visible);
  const hidden = lines.length - shown.length;
  tell(`Added ${counted(lines.length, "document")}${hidden ? `; the filters hide ${hidden}` : ""}.`);
  shown[0]?.view.article.scrollIntoView({ block: "nearest" });
  return true;
}

async function annotatePasted() {
  const box = byId("pasted");
  if (box.readOnly) return;
  if (!box.value.trim()) return box.focus();
  box.readOnly = true;
  const record = JSON.stringify({ id: `pasted-${documents.length + 1}`, text: box.value });
  if (await annotate("the text", "annotate", "application/json", record)) box.value = "";
  box.readOnly = false;
}

async function annotateFiles(files) {
  for (const file of files) {
    // The server tells other formats by their content. It is sent no file's name.
    const format = settings.formats[/(\.\w+?)(\.gz)?$/.exec(file.name.toLowerCase())?.[1]];
    await annotate(
      file.name,
      format ? `annotate?from=${format}` : "annotate",
      "application/octet-stream",
      file,
    );
  }
}

async function removeAll() {
  const unexported = documents.filter((doc) => doc.isUnexported).length;
  const loss = unexported ? ` The work on ${counted(unexported, "document")} has not been exported.` : "";
  if (!confirm(`Remove all documents from this browser?${loss}`)) return;
  await inDatabase("readwrite", (store) => store.clear()).catch(() => {});
  forgetWork();
  location.replace(location.pathname);
}

export async function openIntake() {
  byId("intake").hidden = false;
  byId("annotate").onclick = annotatePasted;
  byId("pasted").onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) annotatePasted();
  };
  byId("browse").onclick = () => byId("files").click();
  byId("files").onchange = ({ target }) => {
    annotateFiles([...target.files]);
    target.value = "";
  };
  byId("clear").onclick = removeAll;
  addEventListener(
    "dragover",
    (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
  );
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    annotateFiles([...event.dataTransfer.files]);
  });
  showLines((await inDatabase("readonly", (store) => store.getAll()).catch(() => [])).flat());
}
