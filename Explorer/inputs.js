"use strict";
// The inputs for each kind of value. Each is made from a value that may be missing, and the field's description.
// `read` gives JSON text, or undefined if it is empty, or throws. `beside` holds the elements that go with it.

const datePattern = /^\d{4}-\d\d-\d\d$/;
const isNothing = (value) => !value || value.kind === "null";
const textOf = (value) => (isNothing(value) ? "" : plain(value));

function textArea(text, properties) {
  const rows = Math.min(12, Math.max(text.split("\n").length, Math.ceil(text.length / 50)));
  return element("textarea", { value: text, rows, ...properties });
}

/** An input whose text the browser checks. `toJSON` is given that text. */
function checkedInput(properties, advice, toJSON) {
  const input = element("input", properties);
  function read() {
    if (input.validity.badInput) throw new Error(advice);
    return input.value ? toJSON(input.value) : undefined;
  }
  return { input, read };
}

const inputs = {
  text(value) {
    const input = textArea(textOf(value));
    return { input, read: () => (input.value ? JSON.stringify(input.value) : undefined) };
  },

  // A browser's own number input drops a comma without a word, so that 4,50 becomes 450.
  number(value) {
    const input = element("input", { value: textOf(value), autocomplete: "off" });
    function read() {
      const text = input.value.trim();
      if (!text) return undefined;
      if (!/^-?(\d+|\d*\.\d+)([eE][-+]?\d+)?$/.test(text)) throw new Error("Type a number with no commas, such as 1200 or 4.5.");
      // The digits stay as they are typed, apart from what JSON does not allow, as in 007 or .5.
      return text.replace(/^(-?)0*(\d*)/, (_, sign, whole) => sign + (whole || "0"));
    }
    return { input, read };
  },

  switch(value) {
    const input = element("input", { type: "checkbox", role: "switch", checked: value?.text === "true" });
    input.indeterminate = isNothing(value);
    return { input, read: () => (input.indeterminate ? undefined : String(input.checked)) };
  },

  choice(value, field) {
    const options = field.enum.filter((choice) => choice !== null).map((one) => new Option(one, JSON.stringify(one)));
    const input = element("select", {}, new Option("", ""), ...options);
    input.value = isNothing(value) ? "" : JSON.stringify(JSON.parse(value.text));
    return { input, read: () => input.value || undefined };
  },

  date: (value) => checkedInput({ type: "date", value: textOf(value) }, "Complete the date.", JSON.stringify),

  "time (UTC)"(value) {
    const time = new Date(textOf(value));
    const properties = { type: "datetime-local", step: 1, value: isNaN(time) ? "" : time.toISOString().slice(0, 19) };
    const toJSON = (text) => JSON.stringify(`${text}:00`.slice(0, 19) + "Z");
    return checkedInput(properties, "Complete the date and the time.", toJSON);
  },

  reference(value, field) {
    const input = element("input", { value: textOf(value), autocomplete: "off" });
    const name = element("small");
    const source = async () => ({ list: await listAt([field.references]), query: new URLSearchParams() });
    let id = isNothing(value) ? undefined : value;
    function take(record, list) {
      id = idValue(record, list.level);
      name.textContent = labelOf(record, list.level);
    }
    async function lookUp() {
      name.textContent = "";
      if (!input.value) return;
      const [{ list }, response] = await Promise.all([source(), call(urlOf([field.references, input.value]))]);
      take(parse(await response.text()), list);
    }
    const suggestions = offerSuggestions(input, source, (record, list) => {
      take(record, list);
      input.value = plain(id);
    });
    input.addEventListener("input", () => (name.textContent = ""));
    // An id that names no record is refused when it is saved.
    (input.onchange = () => lookUp().catch(() => {}))();
    function read() {
      if (!input.value) return undefined;
      const isNumber = /^(0|[1-9]\d*)$/.test(input.value) && (id ? id.kind === "number" : !field.types.includes("string"));
      return isNumber ? input.value : JSON.stringify(input.value);
    }
    return { input, read, beside: [suggestions, name] };
  },

  JSON(value) {
    const input = textArea(value ? pretty(value) : "", { className: "json", spellcheck: false });
    function read() {
      if (!input.value.trim()) return undefined;
      try {
        JSON.parse(input.value);
      } catch {
        throw new Error('This is not JSON. Write a number, true, false, null, "text", […] or {…}, or choose text.');
      }
      return input.value;
    }
    return { input, read };
  },
};

/** The kinds of input that a field may have, the likeliest first. `sample` is its own value, or another record's. */
function inputKinds(field, sample) {
  const types = field.types.filter((type) => type !== "null");
  const byType = { string: "text", number: "number", integer: "number", boolean: "switch", timestamp: "time (UTC)" };
  const isOpen = !types.length || types.includes("any");
  const kinds = isOpen ? ["text", "number", "switch"] : types.map((type) => byType[type] ?? "JSON");
  if (sample && !types.includes("timestamp")) kinds.unshift(byType[sample.kind] ?? "JSON");
  if (sample?.kind === "string" && isDate(plain(sample))) kinds.unshift("date");
  if (field.enum?.every(fitsInMenu)) kinds.unshift("choice");
  if (field.references && kinds[0] !== "JSON") kinds.unshift("reference");
  // A text area would change line ends and hide control characters.
  if (sample?.kind === "string" && /[\0-\x08\x0b-\x1f]/.test(plain(sample))) kinds.unshift("JSON");
  return [...new Set([...kinds, "JSON"])];
}

/** JavaScript has rounded any number that is larger. */
const fitsInMenu = (choice) =>
  typeof choice === "number" ? Math.abs(choice) <= Number.MAX_SAFE_INTEGER : choice === null || typeof choice !== "object";

const isDate = (text) => datePattern.test(text) && element("input", { type: "date", value: text }).value === text;
