// Aids for small screens: a figure opens larger, a table or formula that is too wide says that it scrolls,
// such a table keeps its row names in view, and code breaks between its parts.
// This file also links the reader's own runs, where a caption names them, to their executed notebooks.

// Pinned columns leave the rest of a table's width to those that scroll.
const MOST_PINNED_SHARE = 0.7;
// In characters. Code up to the first length stays on one line, and a phone's line holds a part of the second.
const SHORT_WORD = 16;
const LONGEST_PART = 30;
// After a dot, underscore, slash or comma, but neither at a word's start nor inside a decimal number.
const BETWEEN_PARTS = /(?<=[^._/,][._/,]+)(?![._/,])(?!(?<=\d\.)\d)/;

function enlarge(image) {
  const dialog = document.createElement("dialog");
  const button = document.createElement("button");
  dialog.className = "enlarged";
  button.textContent = "Close";
  dialog.append(button, image.cloneNode());
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

function offerToEnlarge(image) {
  image.tabIndex = 0;
  image.title = "Open larger";
  image.addEventListener("click", () => enlarge(image));
  image.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      event.preventDefault();
      enlarge(image);
    }
  });
}

// A cue that shows whenever the content is wider than its box.
function scrollCue(box, content, text) {
  const cue = document.createElement("span");
  cue.className = "scroll-cue";
  cue.textContent = text;
  const update = () => {
    const scrolls = content.getBoundingClientRect().width > box.clientWidth + 1;
    box.classList.toggle("scrolls", scrolls);
    cue.hidden = !scrolls;
  };
  const observer = new ResizeObserver(update);
  observer.observe(box);
  observer.observe(content);
  update();
  return cue;
}

// `show_table` marks the columns that name a row. In any other table, the first one does.
function pinRowNames(table, box) {
  const nNaming = table.querySelectorAll("thead .naming").length || 1;
  for (const row of table.rows) {
    let left = 0;
    for (const cell of [...row.cells].slice(0, nNaming)) {
      const right = left + cell.getBoundingClientRect().width;
      cell.classList.toggle("pinned", right <= MOST_PINNED_SHARE * box.clientWidth);
      cell.style.left = `${left}px`;
      left = right;
    }
  }
}

function watchTable(box) {
  const table = box.querySelector("table");
  const cue = scrollCue(box, table, "Scroll sideways for more columns →");
  // A result's figure lays its parts out from the bottom up, and the cue belongs above the table.
  box.insertAdjacentElement(box.matches(".scroll") ? "afterend" : "beforebegin", cue);
  const pin = () => pinRowNames(table, box);
  const observer = new ResizeObserver(pin);
  observer.observe(box);
  observer.observe(table);
  // The leaderboard replaces its rows, often with others of the same size.
  new MutationObserver(pin).observe(table, { childList: true });
  pin();
}

function watchFormula(formula) {
  const typeset = formula.querySelector("mjx-container");
  if (!typeset) {
    new MutationObserver((_, observer) => {
      observer.disconnect();
      watchFormula(formula);
    }).observe(formula, { childList: true });
    return;
  }
  // The theme scrolls a displayed formula inside its frame, and one in a line of text has no such frame.
  const box = formula.matches("div") ? typeset : formula;
  formula.after(scrollCue(box, typeset.firstElementChild, "Scroll sideways for the rest of the formula →"));
}

// Without this, a browser would break `--only` after a hyphen.
function unbroken(part) {
  const span = document.createElement("span");
  span.textContent = part;
  span.classList.toggle("unbroken", part.length <= LONGEST_PART);
  return span;
}

// <wbr> is no character, so the code is copied as it was written.
function withBreaks(word) {
  if (!word.trim()) return [word];
  const parts = word.length > SHORT_WORD ? word.split(BETWEEN_PARTS) : [word];
  return parts.flatMap((part) => [document.createElement("wbr"), unbroken(part)]).slice(1);
}

function breakBetweenParts(code) {
  const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    const words = text.data.split(/(\s+)/);
    text.replaceWith(...words.flatMap(withBreaks));
  }
}

// In a signature, the module, the name and the first parameter touch each other.
function allowBreakBefore(node) {
  node.before(document.createElement("wbr"));
}

// Only the page knows where the book's root is.
function linkToRun(link) {
  const root = document.documentElement.dataset.content_root;
  link.href = `${root}runs/${link.textContent}/notebook.html`;
}

document.addEventListener("DOMContentLoaded", () => {
  const all = (selector) => document.querySelectorAll(`.bd-article :is(${selector})`);
  all("figure.result img").forEach(offerToEnlarge);
  all("figcaption a.run").forEach(linkToRun);
  all("code:not(pre code), dt.sig, a.run").forEach(breakBetweenParts);
  all(".sig-name, .sig-paren + .sig-param").forEach(allowBreakBefore);
  all(".scroll:has(table), .pst-scrollable-table-container").forEach(watchTable);
  all(".math").forEach(watchFormula);
});
