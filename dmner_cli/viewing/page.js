
"use strict";
const TABLE_ROWS = 50;
const byId = (id) => document.getElementById(id);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// Strings are appended as text nodes, so nothing from a document is ever parsed as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const types = new Map();
const concepts = new Map();
const mentionOf = new Map();
let chosen = null;

function conceptOf(item, mark) {
  const [name, id] = [...item.children].map((child) => child.textContent);
  const key = JSON.stringify([mark.dataset.type, id, id === "no ID" ? name.toLowerCase() : ""]);
  if (!concepts.has(key)) concepts.set(key, { name, item, style: mark.className, uses: new Map() });
  // A corpus gives no preferred names, so a concept goes by its commonest wording.
  const concept = concepts.get(key);
  concept.uses.set(name, (concept.uses.get(name) ?? 0) + 1);
  if (concept.uses.get(name) > concept.uses.get(concept.name)) concept.name = name;
  return concept;
}

const documents = [...document.querySelectorAll("article")].map((article) => {
  const items = article.querySelectorAll("li");
  const mentions = new Map();
  for (const mark of article.querySelectorAll("mark")) {
    const { n, type, score, verdict } = mark.dataset;
    if (!types.has(type)) types.set(type, { style: mark.className });
    if (!mentions.has(n)) {
      const own = mark.dataset.concepts.split(" ").map((number) => items[number]);
      mentions.set(n, {
        marks: [], type: types.get(type), score: Number(score ?? Infinity), verdict, shown: true,
        items: own, concepts: own.map((item) => conceptOf(item, mark)),
      });
    }
    mentions.get(n).marks.push(mark);
    mentionOf.set(mark, mentions.get(n));
  }
  return { article, mentions: [...mentions.values()] };
});

for (const [name, type] of [...types].sort(([a], [b]) => a.localeCompare(b, "en"))) {
  type.box = make("input", { type: "checkbox", checked: true, value: name });
  type.output = make("output", {});
  byId("types").append(make("label", {}, type.box, make("mark", { className: type.style }, name), type.output));
}
byId("scored").hidden = !document.querySelector("mark[data-score]");
byId("judged").hidden = byId("verdicts").hidden = !document.querySelector("mark[data-verdict]");

function conceptRow([concept, { mentions, within }]) {
  const [, id, type] = concept.item.cloneNode(true).children;
  const name = make("mark", { className: concept.style }, concept.name);
  const choose = make("button", { type: "button", title: "Show only the documents that mention this" }, name);
  choose.onclick = () => show(concept === chosen ? null : concept);
  const cells = [make("td", {}, choose, make("small", {}, `${type.textContent} `, id))];
  return make("tr", {}, ...cells, ...[mentions, within.size].map((n) => make("td", {}, n.toLocaleString("en"))));
}

function verdictBadge([verdict, n]) {
  const badge = make("mark", { className: "t5" }, verdict === "false alarm" ? counted(n, verdict) : `${n.toLocaleString("en")} ${verdict}`);
  badge.dataset.verdict = verdict;
  return badge;
}

function update() {
  const least = Number(byId("score").value);
  const onlyMistakes = byId("mistakes").checked;
  const hideEmpty = byId("nonempty").checked || onlyMistakes;
  const frequencies = new Map();
  const verdicts = new Map([["right", 0], ["missed", 0], ["false alarm", 0]]);
  let shownDocuments = 0;
  let shownMentions = 0;
  for (const type of types.values()) Object.assign(type, { count: 0, wanted: type.box.checked });
  for (const { article, mentions } of documents) {
    for (const mention of mentions) {
      const mistaken = mention.verdict === "missed" || mention.verdict === "false alarm";
      const shown = mention.type.wanted && mention.score >= least && (mistaken || !onlyMistakes);
      if (shown !== mention.shown) {
        for (const mark of mention.marks) mark.classList.toggle("off", !shown);
        mention.marks[0].tabIndex = shown ? 0 : -1;
      }
      mention.shown = shown;
    }
    const kept = mentions.filter((mention) => mention.shown);
    const hidden = chosen ? !kept.some((mention) => mention.concepts.includes(chosen)) : hideEmpty && !kept.length;
    if (hidden !== article.hidden) article.hidden = hidden;
    if (hidden) continue;
    shownDocuments += 1;
    shownMentions += kept.length;
    for (const mention of kept) {
      mention.type.count += 1;
      if (mention.verdict) verdicts.set(mention.verdict, (verdicts.get(mention.verdict) ?? 0) + 1);
      for (const concept of mention.concepts) {
        if (!frequencies.has(concept)) frequencies.set(concept, { mentions: 0, within: new Set() });
        frequencies.get(concept).mentions += 1;
        frequencies.get(concept).within.add(article);
      }
    }
  }
  const among = shownDocuments < documents.length ? `${shownDocuments.toLocaleString("en")} of ` : "";
  byId("summary").textContent = `${counted(shownMentions, "mention")} in ${among}${counted(documents.length, "document")}`;
  byId("threshold").value = least.toFixed(2);
  for (const type of types.values()) type.output.value = type.count.toLocaleString("en");
  byId("verdicts").replaceChildren(...[...verdicts].flatMap((entry) => [verdictBadge(entry), " "]));
  const commonest = [...frequencies].sort((a, b) => b[1].mentions - a[1].mentions).slice(0, TABLE_ROWS);
  byId("concepts").tBodies[0].replaceChildren(...commonest.map(conceptRow));
  document.body.classList.toggle("unlabelled", !byId("labels").checked);
  byId("card").hidden = true;
}

function show(concept) {
  chosen = concept;
  byId("chosen").hidden = !concept;
  byId("chosen").firstChild.textContent = concept ? `Documents that mention ${concept.name}` : "";
  update();
  scrollTo(0, 0);
}

function describe(mention) {
  const data = mention.marks[0].dataset;
  const facts = ["score", "similarity", "taxon", "hgvs", "gene", "votes"].filter((key) => key in data);
  const notes = [mention.verdict, ...facts.map((key) => `${key} ${data[key]}`)].filter(Boolean);
  const items = mention.items.map((item) => item.cloneNode(true));
  return make("section", {}, make("ul", {}, ...items), make("small", {}, notes.join(" · ")));
}

// The card tells of every mention at the spot, since they may overlap.
function openCard(target) {
  const card = byId("card");
  if (card.contains(target)) return;
  const here = [];
  for (let node = target; node; node = node.parentElement) {
    if (mentionOf.get(node)?.shown) here.push(mentionOf.get(node));
  }
  card.hidden = !here.length;
  if (card.hidden) return;
  card.replaceChildren(...here.map(describe));
  const box = target.closest("mark").getBoundingClientRect();
  card.style.left = "0";
  card.style.left = `${Math.max(0, Math.min(box.left, innerWidth - card.offsetWidth - 24)) + scrollX}px`;
  const above = box.bottom + card.offsetHeight + 8 > innerHeight;
  card.style.top = `${(above ? box.top - card.offsetHeight - 4 : box.bottom + 4) + scrollY}px`;
}

document.querySelector("aside").addEventListener("input", update);
byId("chosen").querySelector("button").onclick = () => show(null);
document.addEventListener("click", (event) => {
  // A link must not take the reader's place and filters with it.
  event.target.closest("a")?.setAttribute("target", "_blank");
  openCard(event.target);
});
document.addEventListener("focusin", (event) => openCard(event.target));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") byId("card").hidden = true;
});
update();
