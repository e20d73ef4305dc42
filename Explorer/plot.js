"use strict";
// The view's records as points, by longitude and latitude.

const mostPoints = 10000;

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** `location` has the paths of a latitude and a longitude, or that of a GeoJSON point. Undefined for no place. */
function placeOf(record, { location }) {
  const values = location.map((path) => path.reduce((value, key) => value?.members?.get(key), record));
  const pair = values.length === 2 ? values : values[0]?.members?.get("coordinates")?.items?.slice(0, 2).reverse();
  if (pair?.length !== 2 || !pair.every((value) => value && isNumeric(value))) return undefined;
  const [north, east] = pair.map((value) => Number(plain(value)));
  if (Math.abs(north) <= 90 && east >= -180 && east <= 360) return { north, east: east > 180 ? east - 360 : east };
}

function span(numbers) {
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  return { middle: (low + high) / 2, size: Math.max(high - low, 0.01) };
}

/** A degree of longitude is drawn as long as it is in the middle of the points. */
function drawPoints(points, width, height) {
  const [norths, easts] = [span(points.map(({ north }) => north)), span(points.map(({ east }) => east))];
  const narrowing = Math.max(0.2, Math.cos((norths.middle * Math.PI) / 180));
  const scale = 0.88 * Math.min(width / (easts.size * narrowing), height / norths.size);
  const x = (east) => width / 2 + (east - easts.middle) * scale * narrowing;
  const y = (north) => height / 2 - (north - norths.middle) * scale;
  function degrees(middle, size, limit) {
    const all = multiples(roundStep(size, 7), middle - size / 2, middle + size / 2);
    return all.filter((degree) => Math.abs(degree) <= limit);
  }
  const meridians = degrees(easts.middle, width / scale / narrowing, 180).flatMap((east) => [
    shape("line", { x1: x(east), x2: x(east), y2: height }),
    shape("text", { x: x(east) + 4, y: height - 6 }, `${Math.abs(east)}°${east < 0 ? "W" : "E"}`),
  ]);
  const parallels = degrees(norths.middle, height / scale, 90).flatMap((north) => [
    shape("line", { y1: y(north), y2: y(north), x2: width }),
    shape("text", { x: 6, y: y(north) - 4 }, `${Math.abs(north)}°${north < 0 ? "S" : "N"}`),
  ]);
  const radius = points.length > 1000 ? 1.5 : 4;
  const dots = points.map(({ north, east, label, segments }) => {
    const dot = shape("circle", { cx: x(east), cy: y(north), r: radius }, shape("title", {}, label));
    // Thousands of stops would trap whoever uses the keyboard, for whom the table has the same links.
    return linkToRecord(shape("a", { tabindex: -1 }, dot), segments);
  });
  const viewBox = `0 0 ${width} ${height}`;
  return shape("svg", { viewBox, "aria-label": "The records' places" }, ...meridians, ...parallels, ...dots);
}

async function showPlot(signal) {
  const { level, segments } = view.list;
  const wanted = [level.id, fieldOf(level, level.label)?.name, ...level.location.map(([key]) => key)].filter(Boolean);
  const added = { limit: mostPoints, fields: [...new Set(wanted)].join(",") };
  const { records, hasMore } = await fetchRecords(segments, queryWithout(["offset", "limit", "fields"], added), signal);
  const points = records.flatMap((record) => {
    const place = placeOf(record, level);
    return place ? [{ ...place, label: labelOf(record, level), segments: [...segments, idOf(record, level)] }] : [];
  });
  const { clientWidth, clientHeight } = $("records");
  $("records").replaceChildren(
    points.length ? drawPoints(points, clientWidth, clientHeight) : element("p", {}, "None of these has a place."),
  );
  const among = hasMore ? `, among the first ${counted(mostPoints, "record")}. Filter to see others.` : "";
  $("status").textContent = counted(points.length, "place") + among;
}
