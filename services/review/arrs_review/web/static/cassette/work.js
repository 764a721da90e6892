// One cassette in a checker's hands: what the server holds, and the edits that are not saved yet.
// Those stay in the tab's storage until the server has them, so a refusal or a reload loses nothing.

import { call, kept, page, request } from "../page.js";
import { Track } from "./track.js";

const POLL_MS = 250;
const SLOW_POLL_MS = 2000;
const JUDGEMENTS = ["acceptance", "verdict", "distinct_from"];

const changesTheJourney = ({ edit }) => !JUDGEMENTS.some((kind) => kind in edit);
/** Whether the checker gave a value or a comment, and did not merely agree. */
const isTyped = ({ edit }) =>
  edit.field
    ? edit.field.text !== edit.field.was
    : changesTheJourney({ edit }) || Boolean(edit.verdict?.comment);

export class Work {
  /** The name of whoever else has the cassette. */
  holder = "";

  constructor(id) {
    this.id = id;
    this.address = `${page.base}/cassettes/${id}`;
    /** `edits` are {key, edit}: the item that an edit answers, if any, and an `Edit` message. */
    this.draft = kept.get(id) ?? { edits: [], setAside: [] };
  }

  /** Waits for the pipeline, if need be. Returns whether someone else's change has overtaken the draft. */
  async load() {
    do {
      for (let polls = 0; (await call(`${this.address}/state`)).state === "reading"; polls++) {
        await new Promise((wake) => setTimeout(wake, polls < 40 ? POLL_MS : SLOW_POLL_MS));
      }
      this.view = await call(`${this.address}/view`);
    } while (this.view.state === "reading");
    const series =
      this.view.profile && (await (await request(`${this.revisionAddress}/series`)).arrayBuffer());
    this.track = series ? new Track(this.view, series) : null;
    const overtaken = this.edits.length > 0 && this.draft.revision !== this.view.revision;
    if (overtaken) this.rebase();
    Object.assign(this.draft, { revision: this.view.revision, footing: this.view.footing });
    this.keep();
    return overtaken;
  }

  /** What was only agreed to must be looked at again. What was typed stays, and is shown if it no longer fits. */
  rebase() {
    const fits = ({ key, edit }) =>
      this.draft.footing === this.view.footing &&
      (edit.field
        ? this.field(edit.field.row, edit.field.name)?.text === edit.field.was || this.addsRow(edit.field.row)
        : !key || this.view.items.some((item) => item.key === key && !item.done));
    const isSaved = ({ edit: { field } }) => field && this.field(field.row, field.name)?.text === field.text;
    const typed = this.edits.filter((entry) => isTyped(entry) && !isSaved(entry));
    this.draft.setAside.push(...typed.filter((entry) => !fits(entry)));
    this.draft.edits = typed.filter(fits);
  }

  addsRow(number) {
    return this.edits.some(({ edit }) => edit.row?.row === number && !edit.row.removed);
  }

  get revisionAddress() {
    return `${this.address}/revisions/${this.view.revision}`;
  }

  get edits() {
    return this.draft.edits;
  }

  get rows() {
    return this.view.journey.card?.rows ?? [];
  }

  get mayAct() {
    return page.roles.includes("checker") && !this.holder;
  }

  get isClosed() {
    return Boolean(this.view.closed);
  }

  get mayEdit() {
    return this.mayAct && !this.isClosed && this.view.state !== "failed";
  }

  get needsReading() {
    return this.edits.some(changesTheJourney);
  }

  get onlyAgrees() {
    return !this.edits.some(isTyped);
  }

  get openItems() {
    return this.view.items.filter((item) => !this.isDone(item));
  }

  isDone(item) {
    return item.done || Boolean(this.pending(item.key));
  }

  /** The unsaved edit that answers an item. */
  pending(key) {
    return this.edits.findLast((entry) => entry.key === key)?.edit;
  }

  field(row, name) {
    return (row ? this.rows.find((one) => one.row === row) : this.view.journey.card)?.[name];
  }

  text(row, name) {
    return this.pending(`${row}.${name}`)?.field.text ?? this.field(row, name).text;
  }

  add(edit, key = "") {
    this.draft.edits = [...this.edits.filter((entry) => !key || entry.key !== key), { key, edit }];
    this.keep();
  }

  takeBack() {
    const entry = this.edits.pop();
    this.keep();
    return entry;
  }

  keep() {
    if (this.edits.length || this.draft.setAside.length) kept.set(this.id, this.draft);
    else kept.drop(this.id);
  }

  /** "correct", "validate", "close", "swap" or "undo". The unsaved edits go with it. */
  async act(name, details = {}) {
    const edits = this.edits.map((entry) => entry.edit);
    await call(`${this.address}/${name}`, { revision: this.view.revision, edits, ...details });
    this.draft.edits = [];
    if (name === "validate" || name === "close") this.draft.setAside = [];
    this.keep();
  }
}
