"use strict";
// Records as a table, whose rows unfold into the tables of their children.

const shownAtMost = { columns: 40, characters: 160, children: 50, references: 10, names: 100 };
const unfolded = new Set();

function shortened(value) {
  const text = plain(value) || '""';
  return text.length > shownAtMost.characters ? `${text.slice(0, shownAtMost.characters)}…` : text;
}

/** An element that shows a reference's id, until `nameReferences` has found its record. */
const referring = (tag, referredID, { references }) =>
  element(tag, { className: "reference", references, referredID }, shortened(referredID));

/** Puts records' names in place of the ids that refer to them. An id stays if its record cannot be read. */
function nameReferences(parent) {
  const all = [...parent.querySelectorAll(".reference")];
  for (const [collection, elements] of Map.groupBy(all, ({ references }) => references)) {
    nameReferencesTo(collection, elements).catch(() => {});
  }
}

async function nameReferencesTo(collection, elements) {
  const { level } = await listAt([collection]);
  if (!level.label) return;
  const ids = [...new Set(elements.map(({ referredID }) => referredID.text))].slice(0, shownAtMost.names);
  const query = new URLSearchParams({ [`${level.id}__in`]: `[${ids}]`, fields: `${level.id},${level.label}` });
  const { records } = await fetchRecords([collection], query);
  const names = new Map(records.map((record) => [idOf(record, level), labelOf(record, level)]));
  for (const one of elements) {
    one.title = plain(one.referredID);
    one.textContent = names.get(one.title)?.slice(0, shownAtMost.characters) || one.textContent;
  }
}

/** Only addresses of the web become links, so that a record cannot hold a script. */
function cellContent(value, field) {
  if (field?.references && value.kind !== "null") {
    const ids = (value.items ?? [value]).slice(0, shownAtMost.references).map(unwrapped);
    const links = ids.map((id) => linkToRecord(referring("a", id, field), [field.references, plain(id)]));
    const rest = value.items?.length > ids.length ? ["…"] : [];
    return [...links, ...rest].flatMap((link, index) => (index ? [", ", link] : [link]));
  }
  const isAddress = value.kind === "string" && /^https?:\/\/\S+$/i.test(plain(value));
  if (!isAddress) return [shortened(value)];
  return [element("a", { href: plain(value), target: "_blank", rel: "noopener noreferrer" }, shortened(value))];
}

/** `heading` gives the `th` for a key, and `isChosen` says whether it has a column. The id always has. */
function table(records, list, { heading = (key) => element("th", {}, key), isChosen } = {}) {
  const columns = columnsOf(records, list.level);
  const all = [...columns.keys()];
  const keys = isChosen ? all.filter((key, index) => !index || isChosen(key)) : all.slice(0, shownAtMost.columns);
  const head = element("tr", {}, ...keys.map(heading));
  for (const [index, key] of keys.entries()) {
    if (index > 0 && columns.get(key)[0]?.kind === "number") head.cells[index].className = "number";
  }
  const rest = isChosen ? 0 : all.length - keys.length;
  head.append(
    ...list.level.children.map((child) => element("th", {}, child.name)),
    rest ? element("th", {}, `Open a record for ${counted(rest, "more field")}`) : element("td"),
  );
  const body = element("tbody", {}, ...records.flatMap((record) => rows(record, keys, list)));
  nameReferences(body);
  return element("table", { className: keys[1] === list.level.label ? "named" : "" }, element("thead", {}, head), body);
}

/** A record's row, and the row that holds its children. */
function rows(record, keys, list) {
  const { level } = list;
  const id = idOf(record, level);
  const opener = element("a", { className: "id", ariaLabel: `Open ${id}` }, shortened(idValue(record, level)));
  const path = pathOf([...list.segments, id]);
  linkToRecord(opener, [...list.segments, id]).id = `open-${path}`;
  const cells = keys.slice(1).map((key) => {
    const value = record.members.get(key);
    if (!value) return element("td");
    return element("td", { className: value.kind }, ...cellContent(value, fieldOf(level, key)));
  });
  const counts = level.children.map((child) => element("td", { className: "count" }, childrenOf(record, child).length));
  const row = element("tr", { className: "record" }, element("td", {}, opener), ...cells, ...counts, element("td"));
  if (!level.children.length) return [row];

  const inside = element("td", { colSpan: row.cells.length });
  const branch = element("tr", { className: "branch" }, inside);
  const toggle = button({ id: `toggle-${path}`, className: "toggle", ariaLabel: `Children of ${id}` });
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
  const caption = element("div", {}, element("a", { href: hashOf(list.segments) }, list.level.name, more), adder);
  return element("section", {}, caption, shown.length ? table(shown, list) : element("p", {}, "None."));
}
