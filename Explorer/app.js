"use strict";
// The page. Its view is the URL's fragment, which is an API path and query: #countries?sort=-name

const pageSize = 50;
const operators = {
  eq: "=", ne: "≠", lt: "<", lte: "≤", gt: ">", gte: "≥",
  contains: "contains", startswith: "starts with", in: "is among", null: "is null",
};
let collections = [];
let loading = new AbortController();

function report(error) {
  if (error.name !== "AbortError") $("problem").textContent = error.message;
}

function currentView() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  const segments = path ? path.split("/").map(decodeURIComponent) : [collections[0]?.name ?? ""];
  const parameters = new URLSearchParams(query);
  parameters.delete("fields"); // Rows need their ids and children.
  return { segments, query: parameters };
}

/** Goes to the view that `change` makes of this one. `trail` holds the cursors of the pages before it. */
function go(change, trail = []) {
  const { segments, query } = currentView();
  query.delete("cursor");
  query.delete("offset");
  change(query);
  history.pushState(trail, "", `#${pathOf(segments)}${String(query) && `?${query}`}`);
  showFromTop();
}

function showCollections(current) {
  const links = collections.map(({ name, count }) =>
    element(
      "a",
      { id: `collection-${pathOf([name])}`, href: `#${pathOf([name])}`, ariaCurrent: name === current ? "page" : null },
      element("span", {}, name),
      element("small", {}, count.toLocaleString("en")),
    ),
  );
  refill($("collections"), ...links);
  $("unlock").textContent = token.get() ? "Forget token" : "Token…";
}

function showHeader(segments, collection) {
  const steps = segments.flatMap((segment, index) =>
    index === segments.length - 1
      ? [segment]
      : [index % 2 ? segment : element("a", { href: `#${pathOf(segments.slice(0, index + 1))}` }, segment), " / "],
  );
  $("title").replaceChildren(...steps);
  document.title = `${segments.join(" / ")} · Seedbed`;
  const badges = [collection?.readOnly && "read-only", collection?.private && "private"].filter(Boolean);
  $("badges").replaceChildren(...badges.map((text) => element("small", {}, text)));
  Object.assign($("snapshot"), {
    hidden: !collection,
    href: uncached(urlOf(["_snapshots", segments[0]])),
    download: `${segments[0]}.sqlite`,
    needsToken: collection?.private,
  });
}

function showFilters(query) {
  $("q").value = query.get("q") ?? "";
  const chips = [...query].flatMap(([name, value]) => {
    if (["q", "cursor"].includes(name)) return [];
    const [, field, operator] = name.match(/^(.*)__([a-z]+)$/s) ?? [];
    const text = Object.hasOwn(operators, operator) ? `${field} ${operators[operator]} ${value}` : `${name} = ${value}`;
    return button({ ariaLabel: `Remove ${text}`, onclick: () => go((next) => next.delete(name, value)) }, `${text} ×`);
  });
  $("filters").replaceChildren(...chips);
}

/** A heading that sorts up, then down, then not at all. */
function sortingHeading(key, sort) {
  const [ariaSort, next] = sort === key ? ["ascending", `-${key}`] : sort === `-${key}` ? ["descending"] : [null, key];
  const onclick = () => go((query) => (next ? query.set("sort", next) : query.delete("sort")));
  return element("th", { ariaSort }, button({ id: `sort-${encodeURIComponent(key)}`, onclick }, key));
}

/** Cursors only lead forwards, so the way back is kept in the history entry. */
function showPager(cursor, next) {
  const trail = history.state ?? [];
  const turn = (to, before) => () => go((query) => to && query.set("cursor", to), before);
  Object.assign($("first"), { disabled: !cursor, onclick: turn(null, []) });
  Object.assign($("previous"), { disabled: !trail.length, onclick: turn(trail.at(-1), trail.slice(0, -1)) });
  Object.assign($("next"), { disabled: !next, onclick: turn(next, [...trail, cursor]) });
}

async function showRecords(list, query, signal) {
  const response = await call(urlOf(list.segments, query), { signal });
  const records = parse(await response.text()).items;
  refill(
    $("records"),
    records.length
      ? table(records, list, (key) => sortingHeading(key, query.get("sort")))
      : element("p", {}, "No records."),
  );
  $("fields").replaceChildren(...[...columnsOf(records, list.level).keys()].map((key) => new Option(key)));
  Object.assign($("add"), { hidden: !list.isWritable, onclick: () => openNewRecord(list, records) });
  const next = response.headers.get("Link")?.match(/[?&]cursor=([^&>]*)/)[1];
  showPager(query.get("cursor"), next);
  $("status").textContent = counted(records.length, "record");
  if (next || query.has("cursor")) showTotal(list, query, records.length, signal);
}

/** Counting matches may take far longer than a page, so the page neither waits for it nor fails with it. */
async function showTotal(list, query, shown, signal) {
  const matching = [...query].filter(([name]) => !["cursor", "sort", "limit", "count"].includes(name));
  const counting = new URLSearchParams([...matching, ["limit", 1], ["count", true]]);
  $("status").textContent = `${counted(shown, "record")} on this page`;
  const response = await call(urlOf(list.segments, counting), { signal }).catch(() => null);
  if (!response) return;
  $("status").textContent = `${shown} of ${counted(Number(response.headers.get("X-Total-Count")), "record")}`;
}

async function show() {
  loading.abort();
  const { signal } = (loading = new AbortController());
  $("records").ariaBusy = true;
  $("problem").textContent = $("curl").textContent = "";
  try {
    const { segments, query } = currentView();
    const collection = collections.find(({ name }) => name === segments[0]);
    showCollections(segments[0]);
    showHeader(segments, collection);
    showFilters(query);
    const level = segments
      .filter((_, index) => index > 0 && index % 2 === 0)
      .reduce((parent, name) => parent?.children.find((child) => child.name === name), collection);
    if (!level || segments.length % 2 === 0) {
      const advice = token.get() ? "" : " A private one shows once you give the token.";
      throw new Error(`There is no collection here.${advice}`);
    }
    if (!query.has("limit")) query.set("limit", pageSize);
    const header = collection.private ? '-H "Authorization: Bearer $SEEDBED_TOKEN" ' : "";
    $("curl").textContent = `curl ${header}'${urlOf(segments, query).href.replaceAll("'", "%27")}'`;
    await showRecords({ segments, level, isWritable: !collection.readOnly && !!token.get() }, query, signal);
  } catch (error) {
    if (signal.aborted) return;
    for (const id of ["records", "status"]) $(id).replaceChildren();
    $("add").hidden = true;
    showPager(/[?&]cursor=/.test(location.hash), null);
    report(error);
  }
  $("records").ariaBusy = false;
}

const showFromTop = () => show().then(() => ($("records").scrollTop = 0));

/** Loads the collections and the view again. A kept token that is no longer good is forgotten. */
async function refresh() {
  try {
    collections = await (await call(urlOf([]))).json();
    await show();
  } catch (error) {
    if (error.code === "unauthorized" && token.get()) {
      token.set(null);
      await refresh();
    }
    report(error);
  }
}

/** A link cannot carry the token, so what needs it is fetched and then saved. */
async function download(event) {
  event.preventDefault();
  const { href, download } = event.target;
  const url = URL.createObjectURL(await (await call(href)).blob());
  element("a", { href: url, download }).click();
  URL.revokeObjectURL(url);
}

function onSubmit(id, action) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

onSubmit("search", () => go((query) => ($("q").value ? query.set("q", $("q").value) : query.delete("q"))));
onSubmit("filter", () => {
  const operator = $("operator").value;
  const value = $("operand").value || (operator === "null" ? "true" : "");
  go((query) => query.set(`${$("field").value}__${operator}`, value));
  $("filter").reset();
});
onSubmit("token-form", async () => {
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
});
$("token-dialog").onclose = () => ($("token").value = $("token-problem").textContent = "");
$("unlock").onclick = () => {
  if (!token.get()) return $("token-dialog").showModal();
  token.set(null);
  refresh();
};
$("snapshot").onclick = (event) => {
  if (event.target.needsToken) download(event).catch(report);
};
$("openapi").href = new URL("openapi.yaml", root);
$("openapi").onclick = (event) => {
  if (token.get()) download(event).catch(report);
};
$("operator").append(...Object.entries(operators).map(([name, text]) => new Option(text, name)));
for (const closer of document.querySelectorAll("[data-closes]")) {
  closer.onclick = () => closer.closest("dialog").close();
}
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && $("editor").open) $("editor-form").requestSubmit();
  if (event.key === "/" && !event.target.closest("input, select, dialog")) {
    event.preventDefault();
    $("q").focus();
  }
});
addEventListener("popstate", showFromTop);
refresh();
