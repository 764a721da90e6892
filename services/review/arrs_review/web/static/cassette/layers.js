// What was read, drawn over the scan. Colour is multiplied onto the paper, so the ink shows through.
// Each layer also has a shape or a dash of its own.

import { number } from "../page.js";
import { indexAt, penPoint } from "./track.js";

export const COLOURS = {
  speed: "#1565d8",
  time: "#e0261c",
  events: "#f2c200",
  stations: "#0a7d35",
  limit: "#7b2fbf",
  doubts: "#b85c00",
  findings: "#c4003c",
  unchecked: "#5d6673",
};
// Above the paper: one row for stations' names and one for findings and doubts.
export const MARGIN_PX = 38;
// No pen draws further than this from the paper fed.
const REACH_MM = 60;
// A time pen that moves this share of its scale between two samples flew back.
const JUMP_SHARE = 0.3;
const ARC_STEPS = 12;
const HALO_MM = 0.7;

function trace(pen, frame, points) {
  pen.beginPath();
  let lifted = true;
  for (const point of points) {
    if (point) pen[lifted ? "moveTo" : "lineTo"](frame.x(point[0]), frame.y(point[1]));
    lifted = !point;
  }
}

function stroke(pen, widthPx, alpha, dash = []) {
  Object.assign(pen, { lineWidth: widthPx, globalAlpha: alpha, lineJoin: "round" });
  pen.setLineDash(dash);
  pen.stroke();
}

/** The samples in view, about two for each pixel at most. */
function* samplesIn(frame, track) {
  const [first, last] = [frame.leftMm - REACH_MM, frame.rightMm + REACH_MM].map((mm) => indexAt(track.mm, mm));
  const step = Math.max(1, Math.floor((last - first) / (frame.scaleX * (frame.rightMm - frame.leftMm + 2 * REACH_MM) * 2)));
  for (let i = first - (first % step); i <= last; i += step) yield i;
}

const inView = (frame, fromMm, toMm = fromMm) => toMm > frame.leftMm - REACH_MM && fromMm < frame.rightMm + REACH_MM;
const haloPx = (frame) => Math.max(2.5, HALO_MM * frame.scaleX);

/** A label in the margin, unless an earlier one of that row is in its way. */
function label(pen, frame, row, x, text) {
  const [from, to] = [x, x + pen.measureText(text).width + 10];
  if (frame.taken[row].some(([left, right]) => from < right && left < to)) return;
  frame.taken[row].push([from, to]);
  pen.globalAlpha = 1;
  pen.fillText(text, x + 3, 14 + 17 * row);
}

/** The pixels of a stretch, as the speed pen has it. */
function spanPx(frame, track, { from_mm, to_mm }, offsetMm = track.profile.speed.offset_mm) {
  const [left, right] = [frame.x(from_mm + offsetMm), frame.x(to_mm + offsetMm)];
  const grown = Math.max(0, 8 - (right - left)) / 2;
  return [left - grown, right + grown];
}

function bracket(pen, frame, [left, right], text, dash) {
  pen.beginPath();
  pen.rect(left - 2, MARGIN_PX - 2, right - left + 4, frame.heightPx);
  stroke(pen, 1.5, 0.85, dash);
  if (right > 0) label(pen, frame, 1, Math.max(0, left - 5), text);
}

const LAYERS = {
  speed(pen, frame, track) {
    trace(pen, frame, Array.from(samplesIn(frame, track), (i) => track.speedPoint(track.mm[i], track.speedKmh[i])));
    stroke(pen, haloPx(frame), 0.42);
    for (const stop of track.strip.stops.filter((s) => inView(frame, s.from_mm, s.to_mm))) {
      const [[from, y], [to]] = [track.speedPoint(stop.from_mm, 0), track.speedPoint(stop.to_mm, 0)];
      pen.globalAlpha = 0.8;
      pen.fillRect(frame.x(from) - 3, frame.y(y) + 5, (to - from) * frame.scaleX + 6, 6);
    }
  },

  time(pen, frame, track) {
    if (!track.clockS.length) return;
    let before = NaN;
    const points = [...samplesIn(frame, track)].flatMap((i) => {
      const [share, last] = [track.clockShare(track.clockS[i]), before];
      const point = penPoint(track.profile.time, track.mm[i], (before = share));
      return Math.abs(share - last) > JUMP_SHARE ? [null, point] : [point];
    });
    trace(pen, frame, points);
    stroke(pen, haloPx(frame), 0.36, [9, 6]);
  },

  limit(pen, frame, track) {
    for (const limit of track.journey.limits.filter((l) => inView(frame, l.from_mm, l.to_mm))) {
      const shownKmh = Math.min(limit.speed_kmh, track.profile.speed.full_scale_kmh * 1.04);
      const ends = [limit.from_mm, limit.to_mm].map((mm) => track.speedPoint(mm, shownKmh));
      trace(pen, frame, ends);
      stroke(pen, 1.5, 0.85, [10, 3, 2, 3]);
      const left = Math.max(0, frame.x(ends[0][0]));
      if (frame.x(ends[1][0]) - left > 30) pen.fillText(number(limit.speed_kmh), left + 2, frame.y(ends[0][1]) - 4);
    }
  },

  events(pen, frame, track, phrases) {
    for (const event of track.strip.events.filter((e) => inView(frame, e.mm) && track.laneOf(e.kind))) {
      const lane = track.laneOf(event.kind);
      const mark = lane.marks[event.kind].map(([along, down]) => [event.mm + lane.offset_mm + along, lane.y_mm + down]);
      trace(pen, frame, mark);
      stroke(pen, haloPx(frame) * 1.5, 0.7);
      if (frame.scaleX < 3) continue;
      const initials = phrases[event.kind].match(/\b\p{L}(?=\p{L}\p{L})/gu)?.join("").toUpperCase() ?? "";
      const [x, y] = mark.reduce((a, b) => (Math.abs(b[1] - lane.y_mm) > Math.abs(a[1] - lane.y_mm) ? b : a));
      Object.assign(pen, { fillStyle: "#6b5600", globalAlpha: 1, font: "9px system-ui, sans-serif" });
      pen.fillText(initials, frame.x(x) - 4, frame.y(y) + (y < lane.y_mm ? -5 : 12));
    }
  },

  stations(pen, frame, track) {
    const calls = track.journey.missions.flatMap((mission) => mission.calls);
    for (const call of calls.filter((c) => inView(frame, c.mm))) {
      const arc = Array.from({ length: ARC_STEPS + 1 }, (_, i) => penPoint(track.profile.speed, call.mm, i / ARC_STEPS));
      trace(pen, frame, arc);
      stroke(pen, 1.5, 0.6, [2, 3]);
      const [x, y] = [frame.x(arc[0][0]), frame.y(arc[0][1])];
      pen.beginPath();
      pen.arc(x, y, 7, 0, 2 * Math.PI);
      stroke(pen, 2, 0.9);
      label(pen, frame, 0, x - 7, `◯ ${call.station}${frame.scaleX > 1 ? ` ${call.name}` : ""}`);
    }
  },

  findings(pen, frame, track, phrases) {
    for (const finding of track.journey.findings.filter((f) => inView(frame, f.from_mm, f.to_mm))) {
      bracket(pen, frame, spanPx(frame, track, finding, drawerOf(track, finding).offset_mm), `▲ ${phrases[finding.kind]}`);
    }
  },

  doubts(pen, frame, track, phrases) {
    for (const doubt of track.strip.doubts.filter((d) => inView(frame, d.from_mm, d.to_mm))) {
      bracket(pen, frame, spanPx(frame, track, doubt, drawerOf(track, doubt).offset_mm), `? ${phrases[doubt.reason]}`, [5, 4]);
    }
  },

  unchecked(pen, frame, track, phrases) {
    for (const stretch of track.journey.unchecked.filter((u) => inView(frame, u.from_mm, u.to_mm))) {
      const [left, right] = spanPx(frame, track, stretch);
      pen.beginPath();
      pen.moveTo(left, MARGIN_PX - 2);
      pen.lineTo(right, MARGIN_PX - 2);
      stroke(pen, 4, 0.7, [2, 3]);
      const text = `∅ ${phrases[stretch.reason]}`;
      if (right - Math.max(0, left) > pen.measureText(text).width) label(pen, frame, 1, Math.max(0, left), text);
    }
  },
};

/** The pen or lane that a finding or a doubt is about. */
export function drawerOf(track, { kind, affects = [], from_mm, to_mm }) {
  const { speed, time, lanes } = track.profile;
  if (kind) return track.laneOf(kind === "missed_vigilance" ? "signal_closed" : kind) ?? speed;
  if (affects.join() === "clock") return time ?? speed;
  if (affects.join() !== "events") return speed;
  const event = track.strip.events.find(({ mm }) => from_mm <= mm && mm <= to_mm);
  return (event && track.laneOf(event.kind)) ?? lanes[0] ?? speed;
}

export const LAYER_NAMES = Object.keys(LAYERS);

export function drawLayers(pen, frame, track, phrases, hidden) {
  frame.taken = [[], []];
  for (const name of LAYER_NAMES.filter((name) => !hidden.has(name))) {
    pen.save();
    pen.strokeStyle = pen.fillStyle = COLOURS[name];
    Object.assign(pen, { globalCompositeOperation: "multiply", font: "600 12px system-ui, sans-serif" });
    LAYERS[name](pen, frame, track, phrases);
    pen.restore();
  }
}
