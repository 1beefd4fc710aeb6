// The first screen: from files to a project.

import { h } from "../core/render.js";
import { ask } from "../core/server.js";
import { setDraft, state, toggled, update, work } from "../core/store.js";
import { _, languageName } from "../core/words.js";
import { button, field, mistake, select, tick, waiting } from "../parts/controls.js";
import { account, dropZone, useLook } from "../parts/dropping.js";

const ENCODINGS = ["utf-8", "utf-16", "Windows-1252", "gb18030", "big5"];

/** @param {string[]} recipes Those that the folder has. */
export function startScreen(recipes) {
  if (state.working.includes("opening")) {
    return h(
      "div.narrow.card",
      {},
      waiting(_("Reading the documents and training a first model…")),
    );
  }
  const { value, shown: look } = useLook();
  const files = look?.files ?? [];
  /** @param {string} name */
  const open = (name) => button(name, () => work("opening", () => ask("/open", { name })));
  return h(
    "div.narrow",
    {},
    recipes.length > 0 &&
      h(
        "div.card",
        {},
        h("h2", {}, _("Go on with a project")),
        h("div.row", {}, recipes.map(open)),
      ),
    h(
      "div.card",
      {},
      h("h2", {}, _("1. Your documents")),
      h("p.quiet", {}, _("Spreadsheets, text, Word, PDF, web pages or e-mail, or a zip of them.")),
      dropZone("documents", _("Drop files here, or choose them"), files),
    ),
    look &&
      files.length > 0 &&
      h(
        "div.card",
        { "aria-busy": !value },
        h("h2", {}, _("2. How they were read")),
        corrections(look),
        mistake(look.problem) ?? account(look),
      ),
    look && files.length > 0 && !look.problem && conceptSource(look),
  );
}

/** @param {Api["Look"]} look */
function corrections(look) {
  const { choices } = state;
  /** @param {Api["Choices"]} changes */
  const correct = (changes) => update({ choices: { ...choices, ...changes } });
  /**
   * @param {string} label
   * @param {Exclude<keyof Api["Choices"], "text">} key
   * @param {string} guess
   * @param {string[][]} options
   */
  function choice(label, key, guess, options) {
    const value = choices[key] ?? guess;
    const isListed = options.some(([own]) => own === value);
    const listed = isListed ? options : [[value, value || _("Automatic")], ...options];
    return field(
      label,
      select(value, listed, (other) => correct({ [key]: other })),
    );
  }
  const text = choices.text ?? look.text;
  const columns = [["", "–"], ...look.columns.map((name) => [name])];
  const languages = look.languages.map((code) => [code, languageName(code)]);
  const separators = [[","], [";"], ["\t", _("tab")], ["|"]];
  const { encoding, separator, header } = look.layout;
  const isTable = look.columns.length > 0;
  return [
    isTable &&
      h(
        "fieldset.row",
        {},
        h("legend", {}, _("The columns with the text")),
        look.columns.map((name) =>
          tick(name, text.includes(name), () => correct({ text: toggled(text, name) })),
        ),
      ),
    h(
      "div.row.filters",
      {},
      isTable && choice(_("The column of labels"), "labels", look.label_column, columns),
      isTable && choice(_("The column of ids"), "id", look.id_column, columns),
      choice(_("Language"), "language", look.language, languages),
      choice(
        _("Encoding"),
        "encoding",
        encoding ?? "",
        ENCODINGS.map((name) => [name]),
      ),
      choice(_("Separator"), "separator", separator ?? "", separators),
      choice(_("The line with the columns' names"), "header", header ?? "", headers()),
    ),
  ];
}

function headers() {
  return [["0", _("There is none")], ...Array.from("123456789", (line) => [line])];
}

/** @param {Api["Look"]} look */
function conceptSource(look) {
  const usual = look.sheet ? "sheet" : look.labels.length ? "labels" : "discover";
  const concepts = /** @type {Sent<"/start">["concepts"]} */ (state.drafts.source ?? usual);
  /** @param {typeof concepts} source @param {string} label */
  const option = (source, label) =>
    tick(label, source === concepts, () => setDraft("source", source), {
      type: "radio",
      name: "source",
    });
  const start = () => work("opening", () => ask("/start", { choices: state.choices, concepts }));
  return h(
    "div.card",
    {},
    h("h2", {}, _("3. Your concepts")),
    h(
      "div.options",
      { role: "radiogroup", "aria-label": _("3. Your concepts") },
      look.labels.length > 0 && option("labels", _("The labels that the documents have")),
      option("discover", _("Find the topics in the documents")),
      option("news", _("Ready-made: the subjects of the news")),
      option("reputation", _("Ready-made: a company's reputation")),
      option("sheet", _("My own keyword sheet or thesaurus")),
    ),
    concepts !== "labels" &&
      look.labels.length > 0 &&
      h("p.quiet", {}, _("The documents' labels are concepts too, unless you unset their column.")),
    concepts === "sheet" && [
      h(
        "p.quiet",
        {},
        _("A sheet has a row for each concept, and the columns label and keywords."),
      ),
      dropZone("sheet", _("Drop it here, or choose it"), look.sheet ? [look.sheet] : []),
    ],
    h(
      "div.row",
      {},
      button(_("Start"), start, { look: "primary", off: concepts === "sheet" && !look.sheet }),
    ),
  );
}
