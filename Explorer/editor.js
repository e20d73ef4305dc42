"use strict";
// The dialog that shows, adds, edits and deletes one record. Children are left out, so a save leaves them alone.

/** One key and its value. What is not touched is sent back as it came. */
class Member {
  /** `sample` is another record's value, which shows what kind this one may be. */
  constructor({ key = "", value, sample, field = { types: [] }, isWritable = true }) {
    Object.assign(this, { field, isWritable, original: { key, value } });
    const isListed = field.name !== undefined;
    this.key = element("input", { value: key, ariaLabel: "Field name", placeholder: "name" });
    this.key.readOnly = isListed || !isWritable;
    if (this.key.readOnly) this.key.tabIndex = -1;
    this.key.oninput = () => (this.original.key = undefined);
    const kinds = inputKinds(field, isNothing(value) ? sample : value).map((kind) => new Option(kind));
    this.kind = element("select", { disabled: !isWritable, ariaLabel: `Type of ${key}` }, ...kinds);
    this.original.kind = this.kind.value;
    this.kind.onchange = () => this.changeKind();
    this.problem = element("p", { className: "error", role: "alert" });
    this.place = element("div", { className: "value" });
    this.place.oninput = this.place.onchange = () => (this.isTouched = this.isTyped = true);
    const remover = button({ disabled: !isWritable, ariaLabel: `Remove ${key}` }, "×");
    remover.onclick = () => {
      this.row.remove();
      $("add-member").focus();
    };
    this.row = element("div", { className: "member", member: this }, this.key, this.place, this.kind, remover);
    this.showInput(value);
    $("members").append(this.row);
  }

  static get all() {
    return [...$("members").children].map((row) => row.member);
  }

  get name() {
    return this.original.key ?? this.key.value;
  }

  showInput(value) {
    const { input, read, beside = [] } = inputs[this.kind.value](value, this.field);
    Object.assign(this, { input, read });
    input.ariaLabel = this.original.key || "Value";
    input.ariaRequired = !!this.field.required;
    input[input.matches("select, [type=checkbox]") ? "disabled" : "readOnly"] = !this.isWritable;
    if (isNothing(value)) input.placeholder = this.field.required ? "required" : "empty";
    this.place.replaceChildren(input, ...beside, element("small", {}, this.field.description ?? ""), this.problem);
  }

  /** Carries the value over to another kind of input, as far as that can show it. */
  changeKind() {
    const text = (this.isTyped ? this.json : this.original.value?.text) ?? "null";
    const isUnreadable = this.isTyped && this.problem.textContent;
    this.showInput(parse(isUnreadable ? JSON.stringify(this.input.value) : text));
    this.complain("");
    this.isTouched = this.isTyped || ![this.original.kind, "JSON"].includes(this.kind.value);
  }

  /** Undefined for a field that the record lacks and that was left empty. */
  get json() {
    this.complain("");
    const before = this.original.value;
    if (!this.isTouched) return before?.text;
    try {
      // An app that has never met a null in this field may not be able to read one.
      const keepsText = before?.kind === "string" && this.kind.value === "text" && !this.field.types.includes("null");
      return this.read() ?? (before && (keepsText ? '""' : "null"));
    } catch ({ message }) {
      this.complain(message);
    }
  }

  complain(text) {
    this.problem.textContent = text;
    this.input.ariaInvalid = text !== "";
  }
}

/** The record as it now stands in the dialog, or undefined if an input has been complained of. */
function editedRecord() {
  const pairs = Member.all.flatMap(({ name, json }) => (json === undefined ? [] : [`${JSON.stringify(name)}:${json}`]));
  return Member.all.some(({ problem }) => problem.textContent) ? undefined : `{${pairs.join(",")}}`;
}

/** The URL of the open record, if it has one, and its text when it was opened. */
let opened = {};

const hasUnsavedEdits = () => $("editor").open && editedRecord() !== opened.text;
const mayCloseEditor = () => !hasUnsavedEdits() || confirm("Close without saving your changes?");

function closeEditor() {
  $("editor").close();
  if (opened.hash) leaveRecord();
}

/** Puts each of a refusal's errors under its field, which is added if it was missing. */
function showRefusal({ message, code, errors = [] }) {
  const isStale = code === "precondition_failed";
  const general = errors.length
    ? []
    : [isStale ? "This record has changed since you opened it, so nothing was written. Open it again." : message];
  for (const { pointer, detail } of errors) {
    const [, key, ...inside] = pointer.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    if (key === undefined) {
      general.push(detail);
      continue;
    }
    const member = Member.all.find(({ name }) => name === key) ?? new Member({ key });
    const place = [key, ...inside].join("/");
    member.complain(`${member.problem.textContent} ${place}: ${detail}`.trim());
  }
  $("editor-problem").textContent = general.join(" ");
}

const focusInvalid = () => $("members").querySelector('[aria-invalid="true"]')?.focus();

async function write(url, options) {
  if ($("editor").ariaBusy === "true") return;
  $("editor").ariaBusy = true;
  try {
    const response = await call(url, options);
    $("notice").replaceChildren();
    closeEditor();
    await refresh();
    return response;
  } catch (error) {
    showRefusal(error);
    focusInvalid();
  } finally {
    $("editor").ariaBusy = false;
  }
}

/** Gives the server's response if the record was saved. */
function save(url, options) {
  $("editor-problem").textContent = "";
  const body = editedRecord();
  if (body) return write(url, { ...options, body });
  focusInvalid();
}

/** `values` are the record's by key. The other fields that the level or the `siblings` have are offered too. */
function showEditor({ title, list, values = new Map(), siblings = [], hash, onSave, onDelete }) {
  const { level, isWritable } = list;
  const columns = columnsOf(siblings, level);
  const listed = level.fields.filter(({ onRequest }) => !onRequest).map(({ name }) => name);
  // An id such as meta.code is typed inside its object.
  const isNestedID = (key) => key === level.id && key.includes(".") && !fieldOf(level, key);
  const usual = hash ? [] : [...columns.keys()].filter((key) => !isNestedID(key));
  const offered = isWritable ? [...usual, ...listed.slice(0, 300)] : [];
  $("editor-title").textContent = title;
  $("editor-problem").textContent = "";
  $("editor-advice").hidden = isWritable || list.collection.readOnly;
  $("members").replaceChildren();
  for (const key of new Set([...values.keys(), ...offered])) {
    const member = { key, value: values.get(key), sample: columns.get(key)?.[0], field: fieldOf(level, key) };
    new Member({ ...member, isWritable: isWritable && !(hash && key === level.id) });
  }
  for (const control of $("editor").querySelectorAll("[data-writes]")) control.hidden = !isWritable;
  $("delete").hidden ||= !onDelete;
  $("delete").onclick = onDelete;
  onSubmit("editor-form", () => isWritable && onSave());
  opened = { hash, text: editedRecord() };
  if (!$("editor").open) $("editor").showModal();
  (Member.all.find((member) => member.isWritable) ?? Member.all[0])?.input.focus();
}

function openNewRecord(list, siblings) {
  async function onSave() {
    if (editedRecord() === "{}") return showRefusal({ message: "Fill in at least one field." });
    const response = await save(urlOf(list.segments), { method: "POST" });
    if (!response) return;
    // It may be on another page, or outside the view's filters.
    const record = parse(await response.text());
    const link = element("a", {}, labelOf(record, list.level));
    $("notice").replaceChildren("Added ", linkToRecord(link, [...list.segments, idOf(record, list.level)]), ".");
  }
  showEditor({ title: `New in ${list.level.name}`, list, siblings, onSave });
}

/** Fetches the record afresh, with the ETag that guards the write. */
async function openRecord(segments) {
  const { hash } = location;
  const [url, id] = [urlOf(segments), segments.at(-1)];
  const list = await listAt(segments.slice(0, -1));
  const response = await call(url);
  const headers = { "If-Match": response.headers.get("ETag") };
  const record = parse(await response.text());
  const question = `Delete ${labelOf(record, list.level)}${list.level.children.length ? " and all its children" : ""}?`;
  if (hash !== location.hash) return;
  showEditor({
    title: `${list.level.name} / ${id}`,
    list,
    values: new Map(ownMembers(record, list.level)),
    siblings: list.level === view.list?.level ? view.records : [],
    hash,
    onSave: () => save(url, { method: "PUT", headers }),
    onDelete: () => confirm(question) && write(url, { method: "DELETE", headers }),
  });
}

$("add-member").onclick = () => new Member({}).key.focus();
$("close-editor").onclick = () => mayCloseEditor() && closeEditor();
$("editor").oncancel = (event) => {
  event.preventDefault();
  $("close-editor").click();
};
addEventListener("keydown", (event) => {
  if (!$("editor").open || event.defaultPrevented) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("editor-form").requestSubmit();
  // A browser does not let every `cancel` be prevented.
  if (event.key === "Escape") $("editor").oncancel(event);
});
addEventListener("beforeunload", (event) => hasUnsavedEdits() && event.preventDefault());
