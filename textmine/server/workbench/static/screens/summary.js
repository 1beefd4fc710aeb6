// The page of `textmine summarize`, in a frame.

import { h } from "../core/render.js";
import { changed, go, parameters } from "../core/route.js";
import { project, state } from "../core/store.js";
import { _ } from "../core/words.js";
import { field, select, tick } from "../parts/controls.js";
import { downloadButton } from "./download.js";

export function summaryScreen() {
  const { columns, dates, busy } = project();
  const { date = dates[0] ?? "-", period = "month", by = "", format = "", once } = parameters();
  const isDated = date !== "-";
  const query = new URLSearchParams({ date_format: format, once: String(Boolean(once)) });
  if (isDated) query.append("by", `${date}:${period}`);
  if (by) query.append("by", by);

  /** @param {string} label @param {string} name @param {string} value @param {string[][]} options */
  const choice = (label, name, value, options) =>
    field(
      label,
      select(value, options, (other) => go(changed({ [name]: other }))),
    );
  const own = columns.map((name) => [name]);
  const periods = [
    ["day", _("Day")],
    ["week", _("Week")],
    ["month", _("Month")],
    ["quarter", _("Quarter")],
    ["year", _("Year")],
  ];
  const formats = [
    ["", _("Automatic")],
    ["%d/%m/%Y", "31/12/2026"],
    ["%m/%d/%Y", "12/31/2026"],
  ];
  const source = `workbench/summary.html?${query}`;
  // A frame that is pointed elsewhere would add a step for Back, so each page gets a new one.
  const key = `${source} ${busy || state.status?.version}`;
  return [
    h(
      "div.row.filters",
      {},
      choice(_("Dates"), "date", date, [["-", "–"], ...own]),
      isDated && choice(_("Period"), "period", period, periods),
      isDated && choice(_("Dates' format"), "format", format, formats),
      choice(_("Group by"), "by", by, [["", "–"], ...own]),
      tick(_("Count a repeated story once"), Boolean(once), () =>
        go(changed({ once: once ? "" : "yes" })),
      ),
      downloadButton("summary.xlsx", `/summary.xlsx?${query}`),
    ),
    h("iframe", { key, title: _("Summary"), onload: fit, src: source }),
  ];
}

/** As tall as its page, so that there is one scroll bar. @param {{target: HTMLIFrameElement}} event */
function fit({ target: frame }) {
  const body = frame.contentDocument?.body;
  if (!body) return;
  const resize = () => frame.style.setProperty("height", `${body.scrollHeight}px`);
  new ResizeObserver(resize).observe(body);
}
