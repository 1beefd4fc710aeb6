// Documents and shares per label: the page that `textmine summarize` writes, in a frame.

import { fill, h, session } from "./page.js";

const PERIODS = ["day", "week", "month", "quarter", "year"];
const chosen = {};

export function summaryScreen() {
  const { columns, dates } = session.state;
  chosen.date ??= dates[0] ?? "";
  chosen.period ??= "month";
  const frame = h("iframe", { title: "Summary" });
  const sheet = h("a", { class: "button", download: "summary.xlsx" }, "summary.xlsx");
  const select = (name, title, options) => h("label", {}, `${title} `,
    h("select", { name, onchange: (event) => ((chosen[name] = event.target.value), refresh()) },
      options.map(([value, text]) => h("option", { value, selected: value === (chosen[name] ?? "") }, text ?? value))));
  const some = [["", "nothing"], ...columns.map((name) => [name])];
  const controls = h("div", { class: "row" },
    select("date", "Dates in", some),
    select("period", "per", PERIODS.map((period) => [period])),
    select("format", "written", [["", "as they come"], ["DD/MM/YYYY"], ["MM/DD/YYYY"]]),
    select("by", "Group by", some),
    select("once", "Count copies", [["", "each time"], ["true", "once"]]),
    sheet);

  function refresh() {
    if (session.state.busy) return;
    const query = new URLSearchParams({ once: chosen.once || "false", date_format: chosen.format ?? "", version: session.state.version });
    for (const by of [chosen.date && `${chosen.date}:${chosen.period}`, chosen.by]) by && query.append("by", by);
    frame.src = `/workbench/summary.html?${query}`;
    sheet.href = `/workbench/summary.xlsx?${query}`;
  }
  return { element: fill(h("div"), controls, frame), refresh };
}
