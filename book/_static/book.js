// Aids for small screens: a figure opens larger, a table or formula that is too wide says that it scrolls,
// such a table keeps its row names in view, a stacked one names its cells, and code breaks between its parts.
// Under a figure, this file adds the buttons that copy a command and list all runs, and links the reader's own runs.

// Pinned columns leave the rest of a table's width to those that scroll.
const MOST_PINNED_SHARE = 0.7;
// In characters. Code up to the first length stays on one line, and a phone's line holds a part of the second.
const SHORT_WORD = 16;
const LONGEST_PART = 30;
// After a dot, underscore, slash or comma, but neither at a word's start nor inside a decimal number.
const BETWEEN_PARTS = /(?<=[^._/,][._/,]+)(?![._/,])(?!(?<=\d\.)\d)/;
const COPIED_MILLISECONDS = 2000;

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
  box.before(cue);
  const pin = () => pinRowNames(table, box);
  const observer = new ResizeObserver(pin);
  observer.observe(box);
  observer.observe(table);
  // The leaderboard replaces its rows, often with others of the same size.
  new MutationObserver(pin).observe(table, { childList: true });
  pin();
}

// On a phone, book.css hides the head of a stacked table, and prints these in its place.
function nameCells(table) {
  const headings = [...table.querySelectorAll("thead th")].map((cell) => cell.textContent.trim());
  for (const cell of table.querySelectorAll("tbody td")) {
    if (headings[cell.cellIndex]) cell.dataset.heading = headings[cell.cellIndex];
  }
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

// ClipboardJS comes with the theme's own copy buttons. Unlike `navigator.clipboard`, it needs no HTTPS.
function offerToCopy(command) {
  const button = document.createElement("button");
  button.textContent = "Copy";
  button.ariaLive = "polite";
  command.after(button);
  const clipboard = new ClipboardJS(button, { text: () => command.textContent });
  clipboard.on("success", () => {
    button.focus(); // it copies from a hidden field, which takes the focus
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), COPIED_MILLISECONDS);
  });
  clipboard.on("error", () => {
    getSelection().selectAllChildren(command);
    button.textContent = "Selected";
  });
}

async function decompress(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).text();
}

// "and 754 more" becomes a button, which gives way to those runs' names.
function offerToList(others) {
  const button = document.createElement("button");
  button.textContent = others.textContent;
  others.replaceChildren(button);
  button.addEventListener("click", async () => {
    const list = others.parentElement;
    others.replaceWith(await decompress(others.dataset.names));
    list.tabIndex = 0; // so that the keys scroll it
    list.focus();
  });
}

document.addEventListener("DOMContentLoaded", () => {
  const all = (selector) => document.querySelectorAll(`.bd-article :is(${selector})`);
  all("figure.result img").forEach(offerToEnlarge);
  all("figcaption a.run").forEach(linkToRun);
  all(".origin code.command").forEach(offerToCopy);
  all(".origin .others").forEach(offerToList);
  all("table.stacked").forEach(nameCells);
  all("code:not(pre code), dt.sig, a.run").forEach(breakBetweenParts);
  all(".sig-name, .sig-paren + .sig-param").forEach(allowBreakBefore);
  all(".scroll:has(table), .pst-scrollable-table-container").forEach(watchTable);
  all(".math").forEach(watchFormula);
});
