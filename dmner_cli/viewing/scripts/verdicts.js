// Mentions against the gold ones, as `dmner score` pairs them.

import { conceptsOf } from "./fields.js";
import { bisect, overlap } from "./offsets.js";

export const MISTAKES = ["missed", "false alarm", "wrong ID", "no ID"];

const apart = (a, b) => 2 * (Math.abs(a.start - b.start) + Math.abs(a.end - b.end)) + (a.type !== b.type);

/** For each gold entity, the mentions that could answer it, the likest first. */
function optionsOf({ entities, match }, mentions) {
  const longest = mentions.reduce((most, { entity }) => Math.max(most, entity.end - entity.start), 0);
  const from = (offset) => bisect(mentions.length, (n) => mentions[n].entity.start < offset);
  const agree = (a, b) =>
    (match === "overlap" ? overlap(a, b) : a.start === b.start && a.end === b.end) &&
    (match === "boundary" || a.type === b.type);
  return entities.map((answer) => ({
    answer,
    fitting: mentions
      .slice(from(answer.start - longest), from(answer.end))
      .filter(({ entity }) => agree(answer, entity))
      .sort((a, b) => apart(answer, a.entity) - apart(answer, b.entity)),
  }));
}

/** As many pairs as there can be: a gold entity may move another on to its next choice. */
function pairUp(options) {
  const owners = new Map();
  const place = (option, tried) => {
    const free = option.fitting.find((mention) => !owners.has(mention));
    const taken =
      free ?? option.fitting.find((one) => !tried.has(one) && place(owners.get(one), tried.add(one)));
    return taken && owners.set(taken, option);
  };
  const nearest = ({ answer, fitting }) => apart(answer, fitting[0].entity);
  const answerable = options.filter(({ fitting }) => fitting.length).sort((a, b) => nearest(a) - nearest(b));
  for (const option of answerable) place(option, new Set());
  return owners;
}

function linkVerdict(answer, { ids, type = "" }, respelt) {
  if (!answer.ids.length || !ids) return "right";
  if (!ids.length) return "no ID";
  return answer.ids.includes(respelt[`${type} ${ids[0]}`] ?? ids[0]) ? "right" : "wrong ID";
}

/** Copies of the mentions with their verdicts, and then the misses. */
export function judged(doc, mentions) {
  const { gold } = doc;
  const counts = ({ entity, deleted }) =>
    !deleted && (!gold.types || !entity.type || gold.types.includes(entity.type));
  const owners = pairUp(optionsOf(gold, mentions.filter(counts)));
  const found = new Set(Array.from(owners.values(), ({ answer }) => answer));
  const verdictOf = (mention, answer) => {
    if (answer) return linkVerdict(answer, mention.entity, gold.respelt);
    return counts(mention) ? "false alarm" : mention.deleted ? undefined : "not scored";
  };
  return [
    ...mentions.map((mention) => {
      const answer = owners.get(mention)?.answer;
      return { ...mention, answer, verdict: verdictOf(mention, answer) };
    }),
    ...gold.entities.flatMap((entity, n) =>
      found.has(entity)
        ? []
        : [{ doc, key: `gold${n}`, entity, concepts: conceptsOf(entity), verdict: "missed" }],
    ),
  ];
}
