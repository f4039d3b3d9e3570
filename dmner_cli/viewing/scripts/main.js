// Starts the page, and brings it up to date whenever the work, the filters or the current mention change.

import { markCurrent, updateArticles } from "./articles.js";
import { updateCard } from "./card.js";
import "./controls.js";
import { addDocument, documents } from "./documents.js";
import { byId, counted, figure, settings, setUsable, tell, when } from "./dom.js";
import { acts } from "./editing.js";
import "./exporting.js";
import { applyFilters, currentMention, rememberChoices } from "./filters.js";
import { openIntake } from "./intake.js";
import { goTo, updatePosition } from "./navigation.js";
import { updateSidebar } from "./sidebar.js";
import { restoreWork } from "./storage.js";

function updateProgress() {
  const reviewed = documents.filter((doc) => doc.work.reviewed).length;
  const unexported = documents.filter((doc) => doc.isUnexported).length;
  const pending = unexported ? `, ${figure(unexported)} to export` : "";
  byId("progress").textContent = `${figure(reviewed)} reviewed${pending}`;
  setUsable(byId("undo"), acts.done.length);
  setUsable(byId("redo"), acts.undone.length);
  setUsable(
    byId("discard"),
    documents.some((doc) => doc.isTouched),
  );
}

function updateCurrent() {
  markCurrent();
  updateCard();
  updatePosition();
  rememberChoices();
}

function updateAll() {
  const focused = document.activeElement.closest("article");
  applyFilters();
  updateArticles();
  updateSidebar();
  updateProgress();
  updateCurrent();
  // A document can be hidden by what was just done in it, and the keyboard then goes on from the next.
  if (focused?.hidden) {
    const number = documents.findIndex((doc) => doc.view.article === focused);
    const next = documents.slice(number).find((doc) => doc.visible);
    (next?.view.article.querySelector("[tabindex], summary") ?? byId("next")).focus();
  }
}

when("work", updateAll);
when("filters", updateAll);
when("current", updateCurrent);

for (const { textContent, nextElementSibling: next } of document.querySelectorAll("script.record")) {
  addDocument(textContent, next.matches("script.gold") ? JSON.parse(next.textContent) : null);
}
restoreWork(documents);
for (const id of ["filters", "tools", "panel"]) byId(id).hidden = false;
if (settings.served) await openIntake();
else updateAll();
const restored = documents.filter((doc) => doc.isTouched).length;
if (restored) tell(`Your work on ${counted(restored, "document")} is back, from this browser's storage.`);
if (currentMention()) goTo(currentMention(), { focus: false });
