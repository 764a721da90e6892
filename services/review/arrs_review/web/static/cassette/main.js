// The cassette's page: opens it, keeps the checker's claim on it, and listens to the keyboard.

import { byId, call, page } from "../page.js";
import { COMMANDS, buttons } from "./commands.js";
import { typeAzertyDigit } from "./fields.js";
import { Flow } from "./flow.js";
import { curveThrough } from "./questions.js";
import { Work } from "./work.js";

// A page that nobody has touched for this long lets its cassette go.
const IDLE_MS = 15 * 60_000;
// While a field is being typed, every other key is text.
const KEYS_IN_A_FIELD = ["enter", "arrowdown", "arrowup", "pagedown", "ctrl+z", "ctrl+s", "?"];
// A key that is held down must not accept one thing after another.
const REPEATING = ["next", "previous", "left", "right", "zoom_in", "zoom_out"];
const WHILE_DRAWING = ["left", "right", "zoom_in", "zoom_out", "layers", "help"];

const work = new Work(byId("cassette").dataset.id);
const flow = new Flow(work, buttons);
let touched = Date.now();

async function claim() {
  if (!page.roles.includes("checker") || Date.now() - touched > IDLE_MS) return;
  const before = work.holder;
  work.holder = (await call(`${work.address}/claim`, {})).holder;
  if (flow.busy || work.holder === before) return;
  await (work.holder ? flow.render() : flow.guarded(() => flow.load()));
}

function drawWith(key) {
  const points = flow.viewer.drawing;
  if (key === "backspace" || key === "ctrl+z") points.pop();
  else flow.viewer.drawing = null;
  flow.viewer.redraw();
  flow.apply(key === "enter" ? curveThrough(work.track, points) : null);
}

/** A digit is meant for the field in hand, even after a click elsewhere. */
function returnToField(event) {
  byId("value").focus();
  byId("value").select();
  typeAzertyDigit(event);
}

function runCommand(key, event, inField) {
  const [name, command] = Object.entries(COMMANDS).find(([, { keys }]) => keys.includes(key)) ?? [];
  if (!command || (inField && !KEYS_IN_A_FIELD.includes(key))) return;
  event.preventDefault();
  const isHalfTyped = inField && event.target.value !== work.text(flow.item.row, flow.item.field);
  if (name === "undo" && isHalfTyped) return flow.render();
  if (event.repeat && !REPEATING.includes(name)) return;
  if (flow.viewer.drawing && !WHILE_DRAWING.includes(name)) return;
  if (command.when(flow)) command.run(flow, event);
}

function onKey(event) {
  const key = `${event.ctrlKey || event.metaKey ? "ctrl+" : ""}${event.key.toLowerCase()}`;
  const inField = event.target.id === "value";
  const pressesControl = key === "enter" && event.target.matches("a, button");
  const inDialog = event.target.closest("dialog") || document.querySelector("dialog[open]");
  if (event.altKey || pressesControl || inDialog || !work.view) return;
  if (flow.busy) flow.entered ||= key === "enter" && !event.repeat;
  else if (flow.viewer.drawing && ["enter", "escape", "backspace", "ctrl+z"].includes(key)) drawWith(key);
  else if (inField && key === "escape") byId("panel").focus();
  else if (!inField && work.mayEdit && byId("value") && /^(Digit|Numpad)\d$/.test(event.code))
    returnToField(event);
  else runCommand(key, event, inField);
}

addEventListener("keydown", onKey);
for (const name of ["keydown", "pointermove"]) addEventListener(name, () => (touched = Date.now()));
addEventListener("pagehide", () => work.mayAct && call(`${work.address}/release`, {}).catch(() => {}));
addEventListener("pageshow", (event) => event.persisted && location.reload());
setInterval(() => claim().catch(() => {}), (1000 * byId("cassette").dataset.claimS) / 5);

flow.guarded(async () => {
  await claim();
  await flow.load();
});
