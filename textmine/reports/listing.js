// Lists the documents behind a figure. A figure's link has the values that its documents share.
const { names, documents, shown, rest } = JSON.parse(document.getElementById("listed").textContent);
const dialog = document.querySelector("dialog");

function element(tag, text, ...children) {
  const made = document.createElement(tag);
  made.append(text, ...children);
  return made;
}

function entry([details, text, url]) {
  const line = element("small", `${details} `);
  line.className = "quiet";
  if (url) line.append(Object.assign(element("a", url), { href: url, rel: "noreferrer" }));
  return element("p", line, element("br", ""), text);
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#of']");
  if (!link) return;
  event.preventDefault();
  const [, size, ...values] = link.getAttribute("href").split("-");
  const fits = (own, facet) => !values[facet] || own.includes(Number(values[facet]));
  const found = documents.filter(([, , , codes]) => codes.every(fits));
  const title = values.map((value, facet) => value && names[facet][value]).filter(Boolean);
  const isCut = found.length < Number(size);
  const count = isCut ? `${shown.replace("{n}", found.length)} ${rest}` : "";
  dialog.querySelector("h3").textContent = `${title.join(" · ")}: ${size}`;
  dialog.querySelector("div").replaceChildren(element("b", count), ...found.map(entry));
  dialog.showModal();
  dialog.scrollTop = 0;
});

addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
