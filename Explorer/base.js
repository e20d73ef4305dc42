"use strict";
// What every part uses: elements, and calls to the API.

const $ = (id) => document.getElementById(id);

/** Children that are strings become text, never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Replaces an element's children, and keeps the focus on the one with the same id. */
function refill(parent, ...children) {
  const { id } = document.activeElement;
  parent.replaceChildren(...children);
  if (id) $(id)?.focus({ preventScroll: true });
}

const button = (properties, ...children) => element("button", { type: "button", ...properties }, ...children);
const digits = (number) => number.toLocaleString("en", { maximumSignificantDigits: 15 });
const counted = (count, noun) => `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;

function report(error) {
  if (error.name !== "AbortError") $("problem").textContent = error.message;
}

/** A round step, such as 2 or 500, of which at most so many cover a span. */
function roundStep(span, count) {
  const power = 10 ** Math.floor(Math.log10(span / count));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => span / step <= count);
}

/** The multiples of a step, from the last that is not above `low` to the first that is above `high`. */
function multiples(step, low, high) {
  const rounded = (index) => Number((index * step).toPrecision(15));
  const nearest = Math.round(low / step);
  const first = rounded(nearest) > low ? nearest - 1 : nearest;
  const found = [rounded(first)];
  while (found.at(-1) <= high) found.push(rounded(first + found.length));
  return found;
}

const token = {
  get: () => sessionStorage.getItem("token"),
  set: (text) => (text ? sessionStorage.setItem("token", text) : sessionStorage.removeItem("token")),
};

/** The path of a list or a record, from names and ids in turn. */
const pathOf = (segments) => segments.map(encodeURIComponent).join("/");

/** Where the API is: a proxy may offer this page under a path, with a slash after it or without. */
const root = new URL(location.origin + location.pathname.replace(/\/*$/, "/"));

const urlOf = (segments, query = "") => new URL(pathOf(["v1", ...segments]) + (query && `?${query}`), root);

/** The same, spelt so that no proxy's cache has an answer from before an edit. */
function uncached(url) {
  const spelt = new URL(url);
  spelt.search += `${spelt.search && "&"}cache-key=${crypto.getRandomValues(new BigUint64Array(1))}`;
  return spelt;
}

/** Throws for a refusal, with the problem document's `code` and `errors`. */
async function call(url, { headers = {}, bearer = token.get(), ...options } = {}) {
  if (bearer) headers.Authorization = `Bearer ${bearer}`;
  const response = await fetch(options.method ? url : uncached(url), { cache: "no-store", headers, ...options });
  if (response.ok) return response;
  const { detail, code, errors } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server answered ${response.status}.`), { code, errors });
}

function onSubmit(id, action) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}
