// Adding a new export to the project.

import { act } from "../core/actions.js";
import { h } from "../core/render.js";
import { go } from "../core/route.js";
import { state, update, work } from "../core/store.js";
import { _ } from "../core/words.js";
import { button, mistake } from "../parts/controls.js";
import { account, dropZone, useLook } from "../parts/dropping.js";

export function addingScreen() {
  const { shown: look } = useLook();
  const files = look?.files ?? [];

  async function add() {
    const saved = await act({ do: "add-files" });
    update({ drops: state.drops + 1 });
    if (saved) go("#documents");
  }

  const options = { look: "primary", off: state.working.includes("adding") };
  return h(
    "div.narrow.card",
    {},
    h("p.quiet", {}, _("A new export is read as the first was. Your concepts and labels stay.")),
    dropZone("documents", _("Drop files here, or choose them"), files),
    look &&
      files.length > 0 &&
      (mistake(look.problem) ?? [
        account(look),
        look.lacking.length > 0 &&
          mistake(
            _("The files lack {columns}. If a column was renamed, give it its old name first.", {
              columns: look.lacking.join(", "),
            }),
          ),
        button(_("Add them to the project"), () => work("adding", add), options),
      ]),
  );
}
