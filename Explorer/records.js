"use strict";
// The parts of a record, as `parse` gives it.

/** The value that a name leads to. A dot in it may be part of a key, or come between two. */
function valueAt(value, name) {
  if (value.members?.has(name)) return value.members.get(name);
  for (const [key, inner] of value.members ?? []) {
    const found = name.startsWith(`${key}.`) && valueAt(inner, name.slice(key.length + 1));
    if (found) return found;
  }
}

/** MongoDB's exports wrap an id in an object. */
const unwrapped = (id) => id.members?.get("$oid") ?? id;
const idValue = (record, level) => unwrapped(valueAt(record, level.id));
const idOf = (record, level) => plain(idValue(record, level));

/** What a person would call it: its name or title, or else its id. */
function labelOf(record, level) {
  const label = record.members.get(level.label);
  return label?.kind === "string" ? plain(label) : idOf(record, level);
}

const ownMembers = (record, level) =>
  [...record.members].filter(([key]) => !level.children.some((child) => child.key === key));
const childrenOf = (record, child) => record.members.get(child.key)?.items ?? [];

/** Each key among the records, with its values that are not null. The id comes first, and then the name. */
function columnsOf(records, level) {
  const columns = new Map([[level.id, []]]);
  if (records.some((record) => record.members.has(level.label))) columns.set(level.label, []);
  for (const [key, value] of records.flatMap((record) => ownMembers(record, level))) {
    if (!columns.has(key)) columns.set(key, []);
    if (value.kind !== "null") columns.get(key).push(value);
  }
  return columns;
}
