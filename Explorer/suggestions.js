"use strict";
// The records that match what is being typed, as a list under the input.

let suggestionBoxes = 0;

/** `source` gives the list to look in and a query for it. `pick` gets the record that was chosen, and the list. */
function offerSuggestions(input, source, pick) {
  const box = element("div", { id: `suggestions-${suggestionBoxes++}`, className: "suggestions", role: "listbox" });
  let asking = new AbortController();
  let chosen = -1;

  function choose(index) {
    chosen = index;
    for (const [place, option] of [...box.children].entries()) option.ariaSelected = place === index;
    input.setAttribute("aria-activedescendant", box.children[index]?.id ?? "");
    input.ariaExpanded = box.children.length > 0;
  }

  function hide() {
    asking.abort();
    box.replaceChildren();
    choose(-1);
  }

  async function show() {
    asking.abort();
    const { signal } = (asking = new AbortController());
    if (!input.value.trim()) return hide();
    const { list, query } = await source();
    query.set(list.level.label ? "suggest" : "q", input.value);
    query.set("limit", 8);
    const { records } = await fetchRecords(list.segments, query, signal);
    const options = records.map((record, index) => {
      const parts = [element("span", {}, labelOf(record, list.level)), element("small", {}, idOf(record, list.level))];
      const onclick = () => {
        hide();
        pick(record, list);
      };
      return element("div", { id: `${box.id}-${index}`, role: "option", onclick }, ...parts);
    });
    box.replaceChildren(...options);
    choose(-1);
  }

  // They are only an offer, and what was typed can be sent without them.
  input.addEventListener("input", () => show().catch(() => {}));
  input.addEventListener("blur", hide);
  input.addEventListener("keydown", (event) => {
    const count = box.children.length;
    if (event.key === "Enter" && chosen < 0) return hide();
    const actions = {
      ArrowDown: () => choose((chosen + 1) % count),
      ArrowUp: () => choose((chosen > 0 ? chosen : count) - 1),
      Enter: () => box.children[chosen].click(),
      Escape: hide,
    };
    if (!count || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
  // The input keeps the focus, or the list would be gone before the click.
  box.onmousedown = (event) => event.preventDefault();
  input.role = "combobox";
  input.setAttribute("aria-controls", box.id);
  choose(-1);
  return box;
}
