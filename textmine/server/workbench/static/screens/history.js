// Every action, of any tab or day.

import { reverseLine } from "../core/actions.js";
import { h } from "../core/render.js";
import { parameters } from "../core/route.js";
import { use } from "../core/server.js";
import { _ } from "../core/words.js";
import { button, mistake, pager, waiting } from "../parts/controls.js";

export function historyScreen() {
  const page = Number(parameters().page ?? 0);
  const { value, problem } = use("history", "/history", { page });
  if (!value) return mistake(problem) ?? waiting();
  return h(
    "div.narrow.card",
    {},
    value.total === 0 && h("p.quiet", {}, _("Nothing has been changed yet.")),
    value.actions.map(({ line, text, undone }) =>
      h(
        "div.row.spread.done",
        { key: line },
        h(undone ? "s.quiet" : "span", {}, text),
        button(undone ? _("Redo") : _("Undo"), () => reverseLine(undone ? "redo" : "undo", line)),
      ),
    ),
    pager(page, value),
  );
}
