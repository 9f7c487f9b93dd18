// Two aids for small screens: a figure opens larger, and a table that is too wide says so.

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

function markScrolling(box) {
  const cue = document.createElement("p");
  cue.className = "scroll-cue";
  cue.textContent = "Scroll sideways for more columns →";
  // A result's figure lays its parts out from the bottom up, and the cue belongs above the table.
  box.insertAdjacentElement(box.matches(".scroll") ? "afterend" : "beforebegin", cue);
  const update = () => {
    const scrolls = box.scrollWidth > box.clientWidth + 1;
    box.classList.toggle("scrolls", scrolls);
    cue.hidden = !scrolls;
  };
  const observer = new ResizeObserver(update);
  observer.observe(box);
  observer.observe(box.querySelector("table"));
  update();
}

document.addEventListener("DOMContentLoaded", () => {
  for (const image of document.querySelectorAll("figure.result img")) {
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
  document.querySelectorAll(".scroll:has(table), .pst-scrollable-table-container").forEach(markScrolling);
});

// A caption names the reader's own runs, and each has a page with its executed notebook.
addEventListener("DOMContentLoaded", () => {
  const root = document.documentElement.dataset.content_root;
  for (const link of document.querySelectorAll("figcaption a.run")) {
    link.href = `${root}runs/${link.textContent}/notebook.html`;
  }
});
