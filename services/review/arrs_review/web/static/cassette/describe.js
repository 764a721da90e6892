// Items and edits in words.

import { number, say } from "../page.js";
import { spelt } from "./fields.js";

const mm = (value) => `${number(value, 1)} mm`;

/** A word of the domain. One that this cassette no longer needs stays in English. */
export const phrase = (view, english) =>
  Object.hasOwn(view.phrases, english) ? view.phrases[english] : english;

export function fieldTitle(view, row, name) {
  return row ? `${say("card.row", { row })} · ${phrase(view, name)}` : phrase(view, name);
}

export function itemTitle(view, item) {
  if (item.kind === "field") return fieldTitle(view, item.row, item.field);
  if (item.kind === "mission") return `${say("card.row", { row: item.row })} · ${say("item.mission")}`;
  const title = item.reason ? phrase(view, item.reason) : say(`item.${item.kind}`);
  return title[0].toUpperCase() + title.slice(1);
}

const change = (before, after) => `${before || "∅"} → ${after || "∅"}`;

const EDITS = {
  field: ({ row, name, text, was }, view) =>
    `${fieldTitle(view, row, name)}: ${text === was ? `${spelt(name, text)} ✓` : change(spelt(name, was), spelt(name, text))}`,
  row: ({ row, removed }) => say(removed ? "edit.row_removed" : "edit.row_added", { row }),
  strip_type: (name) => `${say("corrected.strip_type")}: ${name}`,
  stop: ({ was_mm, from_mm }) =>
    `${say("corrected.stop")}: ${change(...[was_mm, from_mm].map((at) => at !== undefined && mm(at)))}`,
  event: ({ was_kind, was_mm, kind, mm: at }, view) =>
    change(was_kind && `${phrase(view, was_kind)} ${mm(was_mm)}`, kind && `${phrase(view, kind)} ${mm(at)}`),
  curve: ({ pen, mm: places }) => `${say(`edit.${pen}`)}: ${mm(places[0])} – ${mm(places.at(-1))}`,
  pin: ({ row, station, mm: at }) => `${say("card.row", { row })} · ${station}: ${mm(at)}`,
  acceptance: (accepted, view) => `${itemTitle(view, accepted)} ✓`,
  verdict: ({ kind, confirmed, comment }, view) =>
    [phrase(view, kind), say(confirmed ? "finding.confirmed" : "finding.dismissed"), comment]
      .filter(Boolean)
      .join(" · "),
  distinct_from: (id) => say("edit.distinct", { id }),
  swapped_with: (id) => say("edit.swapped", { id }),
  comment: (text) => text,
};

export function editText(view, edit) {
  const kind = Object.keys(EDITS).find((kind) => kind in edit);
  return EDITS[kind](edit[kind], view);
}

export function paperText(paper) {
  const parts = ["machine", "magazine", "slot"].filter((part) => paper[part]);
  return parts.map((part) => say(`paper.${part}`, { name: paper[part] })).join(" · ");
}
