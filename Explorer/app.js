"use strict";
// Loads what the URL names, and keeps it current.

let loading = new AbortController();

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** A heading that sorts up, then down, then not at all. */
function sortingHeading(key) {
  const sort = view.query.get("sort");
  const [ariaSort, next] = sort === key ? ["ascending", `-${key}`] : sort === `-${key}` ? ["descending"] : [null, key];
  const onclick = () => go((query) => setOrDelete(query, "sort", next));
  return element("th", { ariaSort }, button({ id: `sort-${encodeURIComponent(key)}`, onclick }, key));
}

/** Gives each of the pager's buttons its offset, or disables it if it has none. */
function showPager(offsets) {
  for (const [id, offset] of Object.entries(offsets)) {
    const onclick = () => go((query) => setOrDelete(query, "offset", offset));
    Object.assign($(id), { disabled: !Number.isInteger(offset), onclick });
  }
}

const hidePager = () => showPager({ first: null, previous: null, next: null, last: null });

async function showTable(hasMore, size, signal) {
  const { records, list } = view;
  const options = { heading: sortingHeading, isChosen: columnTest() };
  refill($("records"), records.length ? table(records, list, options) : element("p", {}, "No records."));
  const idWidth = $("records").querySelector("th")?.getBoundingClientRect().width ?? 0;
  $("records").style.setProperty("--id-width", `${idWidth}px`);
  const offset = Number(view.query.get("offset"));
  const before = offset > 0 && { first: 0, previous: Math.max(0, offset - size) };
  showPager({ first: before.first, previous: before.previous, next: hasMore && offset + size, last: null });
  const range = records.length ? `${digits(offset + 1)} to ${digits(offset + records.length)}` : "None";
  const showTotal = (total) => ($("status").textContent = `${range} of ${digits(total)}`);
  if (!hasMore && (records.length || !offset)) return showTotal(offset + records.length);
  // Counting the matches may take far longer than a page, so the page neither waits for it nor fails with it.
  if (!$("status").textContent.startsWith(`${range} `)) $("status").textContent = range;
  fetchRecords(view.segments, matching({ limit: 1, count: true }), signal).then(
    ({ total }) => {
      showTotal(total);
      showPager({ last: Math.max(0, Math.ceil(total / size) - 1) * size });
    },
    () => {},
  );
}

async function showList(signal) {
  const { segments, list } = view;
  const size = Number(view.query.get("limit") ?? pageSize);
  const header = list.collection.private ? '-H "Authorization: Bearer $SEEDBED_TOKEN" ' : "";
  const url = urlOf(segments, queryWithout(["limit"], { limit: size }));
  $("curl").textContent = `curl ${header}'${url.href.replaceAll("'", "%27")}'`;
  // Rows need their ids and children, and the columns that are not chosen are still on offer.
  const { records, hasMore } = await fetchRecords(segments, queryWithout(["limit", "fields"], { limit: size }), signal);
  view.records = records;
  $("fields").replaceChildren(...[...columnsOf(records, list.level).keys()].map((key) => new Option(key)));
  showSummary(signal);
  if (!list.level.location || $("plot").ariaPressed !== "true") return showTable(hasMore, size, signal);
  hidePager();
  await showPlot(signal);
}

/** Asks the collection's change feed. It sends the least that it can, since only the news of a change is wanted. */
async function poll(since, wait, signal) {
  const { name, id } = view.list.collection;
  const query = new URLSearchParams({ since, wait, fields: id, limit: 1 });
  return (await call(urlOf(["_changes", name], query), { signal })).json();
}

/** Loads the view again once its collection has changed, or once a server that went away is back. */
async function follow(since, signal) {
  try {
    for (let next = since; next; ) {
      // A browser has few connections to one server, and hidden tabs must not hold them.
      while (document.hidden && !signal.aborted) await pause(1);
      const page = await poll(next, 20, signal);
      next = !page.upserts.length && !page.deletes.length && !page.more && page.next;
    }
    await pause(0.5);
  } catch {
    await pause(3);
  }
  if (!signal.aborted) refresh();
}

/** Loads the view. What is on show stays until then, with its place and its focus. */
async function load() {
  loading.abort();
  const { signal } = (loading = new AbortController());
  try {
    const list = await listAt(view.segments);
    signal.throwIfAborted();
    view.list = list;
    showListControls();
    const { next } = await poll("now", 0, signal);
    await showList(signal);
    $("problem").textContent = "";
    follow(next, signal);
  } catch (error) {
    if (signal.aborted) return;
    if (!collections.some(({ name }) => name === view.segments[0])) view.list = undefined;
    showListControls();
    for (const id of ["records", "status", "bars"]) $(id).replaceChildren();
    hidePager();
    report(error);
  }
  $("records").ariaBusy = false;
}

/** Loads the collections and the view again. A kept token that is no longer good is forgotten. */
async function refresh() {
  try {
    collections = await (await call(urlOf([]))).json();
  } catch (error) {
    if (error.code === "unauthorized" && token.get()) {
      token.set(null);
    } else {
      report(error);
      await pause(3);
    }
    return refresh();
  }
  descriptions.clear();
  if (!view.segments.length) return route();
  showCollections();
  await load();
}

/** Shows what the URL names: a list, or a record over one. */
async function route() {
  if (!mayCloseEditor()) return history.pushState(null, "", opened.hash ?? hashOf(view.segments, view.query));
  $("editor").close();
  $("problem").textContent = "";
  try {
    const { segments } = parseHash(location.hash);
    const isRecord = segments.length % 2 === 0;
    const wanted = parseHash(isRecord ? (history.state?.over ?? hashOf(segments.slice(0, -1))) : location.hash);
    if (hashOf(wanted.segments, wanted.query) !== hashOf(view.segments, view.query)) {
      const isSameList = pathOf(wanted.segments) === pathOf(view.segments);
      if (!isSameList) $("bars").replaceChildren();
      $("notice").replaceChildren();
      view = { ...wanted, list: isSameList ? view.list : undefined };
      $("records").ariaBusy = true;
      $("curl").textContent = $("status").textContent = "";
      showCollections();
      showTitle();
      showFilters();
      await load();
      $("records").scrollTo(isSameList ? { top: 0 } : { top: 0, left: 0 });
    }
    if (isRecord) await openRecord(segments).catch(leaveMissingRecord);
  } catch (error) {
    report(error);
  }
}

function leaveMissingRecord(error) {
  history.replaceState(null, "", hashOf(view.segments, view.query));
  throw error;
}

addEventListener("popstate", route);
refresh();
