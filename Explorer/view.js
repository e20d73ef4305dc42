"use strict";
// What the page shows is in the URL's fragment, which is an API path and query: #countries?sort=-name or #countries/FR

const pageSize = 50;

/** The list on show: its `segments` and `query`, and once it is known its `list`. */
let view = { segments: [], query: new URLSearchParams() };
/** As GET /v1 lists them. */
let collections = [];
const descriptions = new Map();

const hashOf = (segments, query = "") => `#${pathOf(segments)}${String(query) && `?${query}`}`;

function parseHash(hash) {
  const [, path, query] = hash.match(/^#?([^?]*)\??(.*)$/);
  const segments = path ? path.split("/").map(decodeURIComponent) : [collections[0]?.name ?? ""];
  return { segments, query: new URLSearchParams(query) };
}

/** Goes to the first page of the view that `change` makes of this one. */
function go(change) {
  const query = new URLSearchParams(view.query);
  query.delete("offset");
  change(query);
  history.pushState(null, "", hashOf(view.segments, query));
  route();
}

const setOrDelete = (query, name, value) => (value ? query.set(name, value) : query.delete(name));

/** Narrows the view. A filter that it already has on the same field still holds. */
function addFilters(filters) {
  go((query) => {
    for (const [name, value] of Object.entries(filters)) if (!query.has(name, value)) query.append(name, value);
  });
}

/** The view's query less some parameters, and with others. */
function queryWithout(names, added = {}) {
  const kept = [...view.query].filter(([name]) => ![...names, "cursor", "count"].includes(name));
  return new URLSearchParams([...kept, ...Object.entries(added)]);
}

/** A query for the view's records, whatever its page, order and columns. */
const matching = (added) => queryWithout(["offset", "limit", "sort", "fields"], added);

async function fetchRecords(segments, query, signal) {
  const response = await call(urlOf(segments, query), { signal });
  const total = Number(response.headers.get("X-Total-Count"));
  return { records: parse(await response.text()).items, hasMore: response.headers.has("Link"), total };
}

/** A `list` is `{segments, level, collection, isWritable}`, where `level` is as GET /v1/_fields describes it. */
async function listAt(segments) {
  const collection = collections.find(({ name }) => name === segments[0]);
  if (collection && !descriptions.has(collection.name)) {
    descriptions.set(collection.name, await (await call(urlOf(["_fields", collection.name]))).json());
  }
  const level = segments
    .filter((_, index) => index > 0 && index % 2 === 0)
    .reduce((parent, name) => parent?.children.find((child) => child.name === name), descriptions.get(segments[0]));
  if (collection && level) return { segments, level, collection, isWritable: !collection.readOnly && !!token.get() };
  const advice = token.get() ? "" : " A private one shows once you give the token.";
  throw new Error(`There is no collection here.${advice}`);
}

const fieldOf = (level, key) => level.fields.find(({ name }) => name === key);

/** Opens a record over the list on show, under a URL of its own. */
function openOver(segments) {
  history.pushState({ over: location.hash }, "", hashOf(segments));
  route();
}

/** For an HTML or an SVG link. With a modifier key, the browser opens it elsewhere. */
function linkToRecord(link, segments) {
  link.setAttribute("href", hashOf(segments));
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openOver(segments);
  };
  return link;
}

/** Takes a record's URL away, once it has been closed. */
function leaveRecord() {
  if (history.state) history.back();
  else history.replaceState(null, "", hashOf(view.segments, view.query));
}
