// The pointer and the keyboard.

import { closeAddition, offerAddition, offerSelection } from "./addition.js";
import { docAt, toggleReviewed } from "./articles.js";
import { accept, leaveCard, remove, spread } from "./card.js";
import { byId } from "./dom.js";
import { discardWork, redo, undo } from "./editing.js";
import { currentMention } from "./filters.js";
import { mentionAt, setCurrent, step } from "./navigation.js";

function reviewHere({ target }) {
  const doc = docAt(target) ?? currentMention()?.doc;
  if (doc) toggleReviewed(doc);
}

function acceptAndGoOn() {
  accept();
  step(1);
}

const SHORTCUTS = new Map([
  ["n", () => step(1)],
  ["p", () => step(-1)],
  ["a", acceptAndGoOn],
  ["d", remove],
  ["Delete", remove],
  ["l", spread],
  ["r", reviewHere],
  ["u", undo],
  ["U", redo],
  ["/", () => byId("search").focus()],
]);
const WITH_CONTROL = new Map([
  ["z", undo],
  ["Z", redo],
  ["y", redo],
]);

let cameFromText = false;

function enterPanel({ target }) {
  if (offerSelection()) return byId("new-type").focus();
  setCurrent(mentionAt(target));
  byId("card").focus();
  cameFromText = true;
}

function goBack({ target }) {
  if (!byId("addition").hidden) closeAddition();
  else if (byId("card").contains(target)) leaveCard();
  else setCurrent(null);
}

function actionFor({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
  if (key === "Escape") return target === byId("search") ? null : goBack;
  // A card that was entered from its mention leads back there at both ends.
  if (key === "Tab") return cameFromText && target === byId(shiftKey ? "card" : "close") ? leaveCard : null;
  if (altKey || target.matches("textarea, select, input:not([type=checkbox], [type=range])")) return null;
  if (ctrlKey || metaKey) return WITH_CONTROL.get(key);
  if ((key === "Enter" || key === " ") && target.matches("[data-key]")) return enterPanel;
  if (key === "Enter" && !target.matches("a, button, summary") && offerSelection()) return enterPanel;
  return SHORTCUTS.get(key);
}

document.addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});

function follow({ target }) {
  cameFromText = false;
  const mention = mentionAt(target);
  if (mention) setCurrent(mention);
}

byId("documents").addEventListener("focusin", follow);
// The press comes before a field's loss of focus, which can redraw the mention under the pointer.
byId("documents").addEventListener("mousedown", follow);
byId("documents").addEventListener("click", ({ target }) => {
  if (target.matches("button.add")) offerAddition(docAt(target), null, target);
});
// On the whole page, since a drag can end outside the text.
document.addEventListener("pointerup", (event) => {
  if (byId("panel").contains(event.target)) return;
  // A click on a selection clears it only after this event.
  setTimeout(() => offerSelection() || !event.target.closest(".text") || closeAddition());
});
// A finger or the keyboard can select with no pointer's release.
document.addEventListener("selectionchange", offerSelection);
byId("skip").onclick = () => byId("documents").focus();
byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("discard").onclick = discardWork;
