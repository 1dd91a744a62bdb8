// The bars and their log lines work without this script. It adds the axis and zooming.
"use strict";

const byID = (id) => document.getElementById(id);
const chart = byID("chart"), ticks = byID("ticks"), selection = byID("selection");
const origin = Number(chart.dataset.origin) / 1000, fullSpan = Number(chart.dataset.span);
const minute = 60, hour = 3600, day = 86400;
const steps = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute,
  15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 14 * day, 30 * day];
let from = 0, span = fullSpan;

const iso = (seconds) => new Date(Math.round(seconds * 1000)).toISOString();

function tickLabel(seconds, step) {
  if (seconds % day === 0) return iso(seconds).slice(0, 10);
  return iso(seconds).slice(11, step < 1 ? 22 : step < minute ? 19 : 16);
}

function inView(mark) {
  const seconds = (name) => Number(mark.style.getPropertyValue(name));
  return seconds("--end") >= from && seconds("--start") <= from + span;
}

function draw() {
  const perSecond = Math.max(ticks.clientWidth, 1) / span, least = 90 / perSecond, start = origin + from;
  const step = steps.find((s) => s >= least) ?? Math.ceil(least / day) * day;
  const first = Math.ceil(start / step);
  ticks.replaceChildren();
  for (let n = first; (n * step - start) * perSecond < ticks.clientWidth - 60; n++) {
    const tick = ticks.appendChild(document.createElement("span"));
    tick.style.left = `${(n * step - start) * perSecond}px`;
    tick.textContent = tickLabel(n * step, step);
  }
  chart.style.setProperty("--from", from);
  chart.style.setProperty("--span", span);
  chart.style.setProperty("--grid-step", `${step * perSecond}px`);
  chart.style.setProperty("--grid-offset", `${(first * step - start) * perSecond}px`);
  for (const lane of chart.querySelectorAll(".lease .lane:not(.whole)")) {
    lane.hidden = ![...lane.querySelectorAll("a")].some(inView);
  }
  byID("day").textContent = `${iso(start).slice(0, 10)} UTC`;
  byID("reset").hidden = span >= fullSpan;
}

function show(start, end) {
  span = Math.min(fullSpan, Math.max(end - start, 0.1));
  from = Math.max(0, Math.min((start + end - span) / 2, fullSpan - span));
  draw();
}

function markChosen() {
  for (const link of chart.querySelectorAll(".lane:not(.whole) .bar:not(.caption), .whole .bar:not(.held)")) {
    link.classList.toggle("chosen", link.hash === location.hash);
  }
}

chart.addEventListener("mousedown", (down) => {
  if (down.button !== 0 || !down.target.closest(".track")) return;
  const box = ticks.getBoundingClientRect();
  const inside = (x) => Math.max(0, Math.min(x - box.left, box.width));
  const edges = (event) => [inside(down.clientX), inside(event.clientX)].sort((a, b) => a - b);
  const drag = new AbortController();
  addEventListener("mousemove", (event) => {
    const [left, right] = edges(event);
    selection.hidden = right - left < 6;
    selection.style.left = `${box.left - chart.getBoundingClientRect().left + left}px`;
    selection.style.width = `${right - left}px`;
  }, { signal: drag.signal });
  addEventListener("mouseup", (event) => {
    drag.abort();
    if (selection.hidden) return;
    selection.hidden = true;
    show(...edges(event).map((x) => from + x / box.width * span));
    // A drag that ends on a bar is not a click on it.
    const swallow = (click) => click.preventDefault();
    addEventListener("click", swallow, true);
    setTimeout(() => removeEventListener("click", swallow, true));
  }, { signal: drag.signal });
});

for (const button of document.querySelectorAll("aside .zoom")) {
  const panel = button.closest("aside"), start = Number(panel.dataset.start), end = Number(panel.dataset.end);
  const margin = Math.max((end - start) / 3, 20);
  button.hidden = false;
  button.addEventListener("click", () => show(start - margin, end + margin));
}
byID("reset").addEventListener("click", () => show(0, fullSpan));
addEventListener("keydown", (event) => { if (event.key === "Escape") location.hash = "closed"; });
addEventListener("hashchange", markChosen);
addEventListener("resize", draw);
draw();
markChosen();
