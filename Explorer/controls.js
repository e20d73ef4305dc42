"use strict";
// What stands around the table: the collections, the search and the filters, the downloads and the token.

const operators = {
  eq: "=", ne: "≠", lt: "<", lte: "≤", gt: ">", gte: "≥",
  contains: "contains", startswith: "starts with", in: "is among", null: "is null",
};

function showCollections() {
  const links = collections.map(({ name, count }) => {
    const ariaCurrent = name === view.segments[0] ? "page" : null;
    const parts = [element("span", {}, name), element("small", {}, digits(count))];
    return element("a", { id: `collection-${pathOf([name])}`, href: hashOf([name]), ariaCurrent }, ...parts);
  });
  refill($("collections"), ...links);
  $("unlock").textContent = token.get() ? "Forget token" : "Token…";
}

function showTitle() {
  const { segments } = view;
  const steps = segments.flatMap((segment, index) =>
    index === segments.length - 1
      ? [segment]
      : [index % 2 ? segment : element("a", { href: hashOf(segments.slice(0, index + 1)) }, segment), " / "],
  );
  $("title").replaceChildren(...steps);
  document.title = `${segments.join(" / ")} · Seedbed`;
}

/** For the view's list, which may be missing. */
function showListControls() {
  const { segments, query, list } = view;
  const badges = [list?.collection.readOnly && "read-only", list?.collection.private && "private"].filter(Boolean);
  $("badges").replaceChildren(...badges.map((text) => element("small", {}, text)));
  const needsToken = list?.collection.private;
  const csv = urlOf([...segments.slice(0, -1), `${segments.at(-1)}.csv`], String(queryWithout(["offset", "limit"])));
  offerDownload($("csv"), list && csv, `${segments.at(-1)}.csv`, needsToken);
  offerDownload($("snapshot"), list && urlOf(["_snapshots", segments[0]]), `${segments[0]}.sqlite`, needsToken);
  offerDownload($("openapi"), new URL("openapi.yaml", root), "openapi.yaml", token.get());
  $("add").hidden = !list?.isWritable;
  $("plot").hidden = !list?.level.location;
  $("summary").hidden = $("choose-columns").hidden = !list;
  showLanguages(list ? languagesOf(list.level) : [], query.get("translate") ?? "");
}

/** A link cannot carry the token, so what needs it is fetched and then saved. */
function offerDownload(link, url, name, needsToken) {
  link.hidden = !url;
  if (!url) return;
  Object.assign(link, { href: uncached(url), download: name });
  async function fetchAndSave() {
    const href = URL.createObjectURL(await (await call(url)).blob());
    element("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
  }
  link.onclick = (event) => {
    if (!needsToken) return;
    event.preventDefault();
    fetchAndSave().catch(report);
  };
}

const languagesOf = (level) => [...level.languages, ...level.children.flatMap(languagesOf)];

function languageName(tag) {
  try {
    return new Intl.DisplayNames(["en"], { type: "language" }).of(tag.replaceAll("_", "-"));
  } catch {
    return tag;
  }
}

function showLanguages(tags, current) {
  const options = [...new Set([...tags, current])].filter(Boolean).map((tag) => new Option(languageName(tag), tag));
  options.sort((left, right) => left.text.localeCompare(right.text));
  $("language").replaceChildren(new Option("Not translated", ""), ...options);
  Object.assign($("language"), { value: current, hidden: !options.length });
}

function showFilters() {
  $("q").value = view.query.get("q") ?? "";
  const chips = [...queryWithout(["q", "offset", "translate", "fields"])].map(([name, value]) => {
    const [, field, operator] = name.match(/^(.*)__([a-z]+)$/s) ?? [];
    const text = Object.hasOwn(operators, operator) ? `${field} ${operators[operator]} ${value}` : `${name} = ${value}`;
    return button({ ariaLabel: `Remove ${text}`, onclick: () => go((next) => next.delete(name, value)) }, `${text} ×`);
  });
  $("filters").replaceChildren(...chips);
}

/** Tests a key for being among the view's `fields`. Undefined if it names none. */
function columnTest() {
  const names = view.query.get("fields");
  return names ? (key) => `,${names},`.includes(`,${key},`) : undefined;
}

function chooseColumns() {
  const { level } = view.list;
  const keys = [...columnsOf(view.records ?? [], level).keys()];
  const isChosen = columnTest() ?? ((key) => keys.indexOf(key) < shownAtMost.columns);
  const boxes = keys.slice(1).map((key) => element("input", { type: "checkbox", value: key, checked: isChosen(key) }));
  $("columns").replaceChildren(...boxes.map((box) => element("label", {}, box, box.value)));
  $("all-columns").onclick = () => boxes.forEach((box) => (box.checked = true));
  $("no-columns").onclick = () => boxes.forEach((box) => (box.checked = false));
  onSubmit("columns-form", () => {
    const chosen = [level.id, ...boxes.filter((box) => box.checked).map((box) => box.value)];
    const isUsual = chosen.length === keys.length && keys.length <= shownAtMost.columns;
    $("columns-dialog").close();
    go((query) => {
      setOrDelete(query, "fields", !isUsual && chosen.join(","));
      setOrDelete(query, "offset", view.query.get("offset"));
    });
  });
  $("columns-dialog").showModal();
}

async function useToken() {
  const bearer = $("token").value.trim();
  try {
    await call(urlOf([]), { bearer });
  } catch (error) {
    $("token-problem").textContent = error.message;
    return;
  }
  token.set(bearer);
  $("token-dialog").close();
  refresh();
}

onSubmit("search", () => go((query) => setOrDelete(query, "q", $("q").value)));
$("q").after(
  offerSuggestions(
    $("q"),
    () => ({ list: view.list, query: queryWithout(["q", "offset", "limit", "sort", "fields"]) }),
    (record, list) => openOver([...list.segments, idOf(record, list.level)]),
  ),
);
onSubmit("filter", () => {
  const operator = $("operator").value;
  const value = $("operand").value || (operator === "null" ? "true" : "");
  addFilters({ [`${$("field").value}__${operator}`]: value });
  $("filter").reset();
});
$("operator").append(...Object.entries(operators).map(([name, text]) => new Option(text, name)));
$("language").onchange = () => go((query) => setOrDelete(query, "translate", $("language").value));
$("choose-columns").onclick = chooseColumns;
$("plot").onclick = () => {
  $("plot").ariaPressed = $("plot").ariaPressed !== "true";
  load();
};
$("add").onclick = () => openNewRecord(view.list, view.records ?? []);
onSubmit("token-form", useToken);
$("token-dialog").onclose = () => ($("token").value = $("token-problem").textContent = "");
$("unlock").onclick = () => {
  if (!token.get()) return $("token-dialog").showModal();
  token.set(null);
  refresh();
};
for (const closer of document.querySelectorAll("[data-closes]")) {
  closer.onclick = () => closer.closest("dialog").close();
}
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, select, dialog")) return;
  event.preventDefault();
  $("q").focus();
});
