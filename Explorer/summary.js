"use strict";
// Beside the table: how often each value of one column occurs among the view's records. Pressing a bar filters by it.

const mostBars = 15;
/** The column that was chosen for each level. */
const summarized = new Map();

/** Digits that start with a zero are a code, such as a postcode. */
const isNumeric = (value) => /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/.test(plain(value));

/** NaN for what is no date. A time with a zone counts in UTC, as it does in a filter. */
function yearOf(text) {
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return NaN;
  return /T.*(Z|[-+]\d\d:\d\d)$/.test(text) ? new Date(text).getUTCFullYear() : Number(text.slice(0, 4));
}

/** Each of `bars` is `{text, count, filters}`, and may have an element as its `label`. */
function barButtons(bars) {
  const most = Math.max(1, ...bars.map(({ count }) => count));
  return bars.map(({ text, count, filters, label = element("span", {}, text) }) => {
    const made = button({ className: "bar", id: `bar-${encodeURIComponent(text)}`, title: text, disabled: !count });
    made.onclick = () => addFilters(filters);
    made.style.setProperty("--share", `${(100 * count) / most}%`);
    made.append(label, element("small", {}, digits(count)));
    return made;
  });
}

async function valueBars(key, field, signal) {
  const query = matching({ "group-by": key, limit: mostBars, count: true });
  const { records: groups, total } = await fetchRecords(view.segments, query, signal);
  const bars = groups.map(({ members }) => {
    const [value] = members.get("key").members.values();
    const count = Number(members.get("count").text);
    if (value.kind === "null") return { text: "(empty)", count, filters: { [`${key}__null`]: true } };
    const label = field?.references && referring("span", unwrapped(value), field);
    return { text: shortened(value), label, count, filters: { [`${key}__eq`]: plain(value) } };
  });
  const rest = total > groups.length ? [element("p", {}, `And ${counted(total - groups.length, "other value")}.`)] : [];
  return [...barButtons(bars), ...rest];
}

/** The lowest and the highest value, as text. */
async function extremes(key, signal) {
  const { records } = await fetchRecords(view.segments, matching({ aggregate: `min:${key},max:${key}` }), signal);
  return ["min", "max"].map((name) => plain([...records[0].members.get(name).members.values()][0]));
}

/** Each of `ranges` is `{text, from, below}`. Undefined if some record would be in no bar. */
async function rangeBars(key, ranges, signal) {
  const filled = ranges.map(({ text, from, below }) => ({
    text,
    filters: { [`${key}__gte`]: from, [`${key}__lt`]: below },
  }));
  const empty = { text: "(empty)", filters: { [`${key}__null`]: true } };
  const [all, ...bars] = await Promise.all(
    [{}, ...filled, empty].map(async (bar) => {
      const counting = matching({ ...bar.filters, limit: 1, count: true });
      return { ...bar, count: (await fetchRecords(view.segments, counting, signal)).total };
    }),
  );
  if (bars.reduce((sum, { count }) => sum + count, 0) < all.count) return undefined;
  return barButtons(bars.at(-1).count ? bars : bars.slice(0, -1));
}

/** Undefined if the numbers are better shown one by one. */
async function histogram(key, areWhole, signal) {
  const [low, high] = (await extremes(key, signal)).map(Number);
  const isWorthIt = high - low > Math.max(areWhole ? mostBars : 0, Math.abs(high) * 1e-12);
  if (!isWorthIt || !isFinite(high - low)) return undefined;
  const bounds = multiples(roundStep(high - low, mostBars), low, high);
  const ranges = bounds.slice(1).map((end, index) => ({
    text: `${digits(bounds[index])} to ${areWhole ? digits(end - 1) : `under ${digits(end)}`}`,
    from: bounds[index],
    below: end,
  }));
  return rangeBars(key, ranges, signal);
}

/** Undefined if the dates lie in one year. */
async function yearBars(key, signal) {
  const [low, high] = (await extremes(key, signal)).map(yearOf);
  if (!(low < high && high < 9000)) return undefined;
  const bounds = multiples(Math.max(1, roundStep(high - low, mostBars)), low, high);
  const firstDay = (year) => `${String(year).padStart(4, "0")}-01-01`;
  const ranges = bounds.slice(1).map((end, index) => ({
    text: end - bounds[index] === 1 ? `${bounds[index]}` : `${bounds[index]} to ${end - 1}`,
    from: firstDay(bounds[index]),
    below: firstDay(end),
  }));
  return rangeBars(key, ranges, signal);
}

/** The first whose values repeat on this page, or else the first of numbers. Counting any other tells little. */
function likeliestColumn(columns, keys) {
  const distinct = (key) => new Set(columns.get(key).map(({ text }) => text)).size;
  const varied = keys.filter((key) => distinct(key) > 1);
  return (
    varied.find((key) => distinct(key) <= columns.get(key).length * 0.6) ??
    varied.find((key) => columns.get(key).every(isNumeric))
  );
}

async function showSummary(signal) {
  const { level } = view.list;
  const columns = columnsOf(view.records, level);
  const keys = [...columns.keys()].slice(1).filter((key) => !columns.get(key).some(({ members }) => members));
  const path = pathOf(view.segments);
  const key = summarized.get(path) ?? likeliestColumn(columns, keys) ?? "";
  if (key) summarized.set(path, key);
  const options = [...new Set([...keys, key])].filter(Boolean).map((one) => new Option(one, one));
  $("summarized").replaceChildren(new Option("Choose a column", ""), ...options);
  $("summarized").value = key;
  $("summarized").onchange = () => {
    summarized.set(path, $("summarized").value);
    load();
  };
  if (!key || !$("summary").open) return $("bars").replaceChildren();
  try {
    const values = columns.get(key) ?? [];
    const field = fieldOf(level, key);
    const isMeasure = values.length && !field?.references && !field?.enum;
    const areWhole = !!field?.types.includes("integer");
    const shown =
      (isMeasure && values.every(isNumeric) && (await histogram(key, areWhole, signal))) ||
      (isMeasure && values.every((value) => yearOf(plain(value)) >= 0) && (await yearBars(key, signal))) ||
      (await valueBars(key, field, signal));
    refill($("bars"), ...shown);
    nameReferences($("bars"));
  } catch (error) {
    if (!signal.aborted) $("bars").replaceChildren(element("p", {}, error.message));
  }
}

$("summary").open = innerWidth > 700;
$("summary").ontoggle = () => view.list && load();
