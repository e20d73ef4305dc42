"use strict";
// Records as a table, whose rows unfold into the tables of their children.
// A `list` is `{segments, level, isWritable}`, where `level` is as GET /v1 describes it.

const shownAtMost = { columns: 40, characters: 160, children: 50 };
const unfolded = new Set();

/** The value that a name leads to. A dot in it may be part of a key, or come between two. */
function valueAt(value, name) {
  if (value.members?.has(name)) return value.members.get(name);
  for (const [key, inner] of value.members ?? []) {
    const found = name.startsWith(`${key}.`) && valueAt(inner, name.slice(key.length + 1));
    if (found) return found;
  }
}

/** MongoDB's exports wrap an id in an object. */
function idValue(record, level) {
  const value = valueAt(record, level.id);
  return value.members?.get("$oid") ?? value;
}

const idOf = (record, level) => plain(idValue(record, level));
const ownMembers = (record, level) =>
  [...record.members].filter(([key]) => !level.children.some((child) => child.key === key));
const childrenOf = (record, child) => record.members.get(child.key)?.items ?? [];

/** Each key among the records, the id first, with the kind of its first value that is not null. */
function columnsOf(records, level) {
  const columns = new Map([[level.id, "null"]]);
  for (const [key, { kind }] of records.flatMap((record) => ownMembers(record, level))) {
    if ((columns.get(key) ?? "null") === "null") columns.set(key, kind);
  }
  return columns;
}

function shortened(value) {
  const text = plain(value) || '""';
  return text.length > shownAtMost.characters ? `${text.slice(0, shownAtMost.characters)}…` : text;
}

/** `heading` gives the `th` for a key. */
function table(records, list, heading = (key) => element("th", {}, key)) {
  const columns = columnsOf(records, list.level);
  const keys = [...columns.keys()].slice(0, shownAtMost.columns);
  const head = element("tr", {}, ...keys.map(heading));
  for (const [index, key] of keys.entries()) {
    if (index > 0 && columns.get(key) === "number") head.cells[index].className = "number";
  }
  const rest = columns.size - keys.length;
  head.append(
    ...list.level.children.map((child) => element("th", {}, child.name)),
    rest ? element("th", {}, `Open a record for ${counted(rest, "more field")}`) : element("td"),
  );
  const body = element("tbody", {}, ...records.flatMap((record) => rows(record, keys, list)));
  return element("table", {}, element("thead", {}, head), body);
}

/** A record's row, and the row that holds its children. */
function rows(record, keys, list) {
  const { level } = list;
  const id = idOf(record, level);
  const opener = button({ className: "id", ariaLabel: `Open ${id}` }, shortened(idValue(record, level)));
  opener.onclick = () => openRecord(list, id).catch(report);
  const cells = keys.slice(1).map((key) => {
    const value = record.members.get(key);
    return value ? element("td", { className: value.kind }, shortened(value)) : element("td");
  });
  const counts = level.children.map((child) => element("td", { className: "count" }, childrenOf(record, child).length));
  const row = element("tr", { className: "record" }, element("td", {}, opener), ...cells, ...counts, element("td"));
  if (!level.children.length) return [row];

  const path = pathOf([...list.segments, id]);
  const inside = element("td", { colSpan: row.cells.length });
  const branch = element("tr", { className: "branch" }, inside);
  const toggle = button({ className: "toggle", ariaLabel: `Children of ${id}` });
  function unfold(isOpen) {
    unfolded[isOpen ? "add" : "delete"](path);
    toggle.ariaExpanded = isOpen;
    branch.hidden = !isOpen;
    const lists = isOpen ? level.children : [];
    inside.replaceChildren(
      ...lists.map((child) =>
        section(childrenOf(record, child), { ...list, level: child, segments: [...list.segments, id, child.name] }),
      ),
    );
  }
  toggle.onclick = () => unfold(!unfolded.has(path));
  opener.before(toggle);
  unfold(unfolded.has(path));
  return [row, branch];
}

/** One list of children. Its name leads to a view of its own, with search and paging. */
function section(records, list) {
  const shown = records.slice(0, shownAtMost.children);
  const more = shown.length < records.length ? `: ${shown.length} of ${records.length}, see all` : "";
  const adder = button({ hidden: !list.isWritable, ariaLabel: `Add to ${list.level.name}` }, "Add");
  adder.onclick = () => openNewRecord(list, shown);
  const caption = element("div", {}, element("a", { href: `#${pathOf(list.segments)}` }, list.level.name, more), adder);
  return element("section", {}, caption, shown.length ? table(shown, list) : element("p", {}, "None."));
}
