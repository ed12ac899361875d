// A bar chart, with a caption for the bar that is pointed at.

import { html, useEffect, useRef, useState } from "../vendor/preact.js";
import uPlot from "../vendor/uplot.js";

const HEIGHT = 150;
const MIN_SLOTS = 24;

/**
 * @typedef {object} Bars
 * @property {string} label what the chart shows
 * @property {Record<string, (number | null)[]>} heights by tone; each is drawn over those before
 * @property {uPlot.Scale} scale
 * @property {uPlot.Axis} axis
 * @property {string[]} [names] of the bars, of which as many are written as fit
 */

/** @param {HTMLElement} holder @param {Bars} bars @param {(at: number | null) => void} onPoint */
function plot(holder, { heights, scale, axis, names }, onPoint) {
  // A canvas cannot use the style sheet's variables, so they are read at each drawing.
  /** @param {string} name */
  const colour = (name) => () => getComputedStyle(holder).getPropertyValue(name);
  const series = Object.keys(heights).map((tone) => ({
    fill: colour(`--${tone}-bar`),
    width: 0,
    points: { show: false },
    paths: uPlot.paths.bars?.({ size: [0.7, 28], radius: 0.1 }),
  }));
  const slots = Object.values(heights)[0].map((_, at) => at);
  const last = slots.length - 0.5;
  const grid = { stroke: colour("--line"), width: 1 };
  return new uPlot(
    {
      width: holder.clientWidth,
      height: HEIGHT,
      padding: [10, 16, 10, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false } },
      scales: { x: { time: false, range: [Math.min(-0.5, last - MIN_SLOTS), last] }, y: scale },
      axes: [
        {
          show: Boolean(names),
          size: 24,
          space: 90,
          incrs: [1, 2, 4, 6, 12, 24],
          stroke: colour("--muted"),
          grid: { show: false },
          ticks: { show: false },
          values: (_, splits) => splits.map((at) => names?.[at] ?? ""),
        },
        { size: 56, stroke: colour("--muted"), grid, ticks: { show: false }, ...axis },
      ],
      series: [{}, ...series],
      hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? null)] },
    },
    [slots, ...Object.values(heights)],
    holder,
  );
}

/** @param {Bars & {caption: (at: number) => string, legend: Values}} props the caption gets -1 when no bar is pointed at */
export function Chart({ caption, legend, ...bars }) {
  const holder = useRef(/** @type {HTMLElement | null} */ (null));
  const [pointed, setPointed] = useState(/** @type {number | null} */ (null));
  useEffect(() => {
    const element = holder.current;
    if (!element) return;
    const chart = plot(element, bars, setPointed);
    const fit = () => chart.setSize({ width: element.clientWidth, height: HEIGHT });
    const size = new ResizeObserver(fit);
    size.observe(element);
    const theme = matchMedia("(prefers-color-scheme: dark)");
    theme.addEventListener("change", fit);
    return () => {
      size.disconnect();
      theme.removeEventListener("change", fit);
      chart.destroy();
    };
  }, [JSON.stringify([bars.heights, bars.names])]);
  return html`<figure class="chart">
    <div ref=${holder} role="img" aria-label=${bars.label} />
    <figcaption class="line muted">
      <span>${caption(pointed ?? -1)}</span>
      <span class="legend">
        ${Object.entries(legend).map(([tone, text]) => html`<span class=${tone}>${text}</span>`)}
      </span>
    </figcaption>
  </figure>`;
}
