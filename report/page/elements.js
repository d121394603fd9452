// What every other script of the page uses. Text from a log or a source is only ever put into text nodes.
"use strict";

const byId = (id) => document.getElementById(id);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat()) if (child || child === 0) element.append(child);
  return element;
}

const amount = (number) => number.toLocaleString("en-US");
const plural = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
const chip = (tone, text) => make("span", `chip ${tone}`, text);
const callout = (tone, title, ...rest) => make("div", `callout ${tone}`, make("b", "", title), ...rest);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
