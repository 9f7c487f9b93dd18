// The leaderboard's controls and sentences. Its markup comes from extensions/benchmark/results/leaderboard.py.
// The files leaderboard.*.js hold its views, its numbers and its drawing.
document.addEventListener("DOMContentLoaded", async () => {
  const board = document.querySelector(".board");
  if (!board) return;
  const { isAddress, parse, address, sizesOf, matching, nearest } = boardViews;
  const { familiesOf, standings } = boardStandings;
  const { element, fillTable, plot } = boardDraw;
  const part = (selector) => board.querySelector(selector);
  const lists = part("form").elements;
  const boxes = [...board.querySelectorAll("[name=kind]")];
  const data = JSON.parse(await decompress(board.dataset.packed)); // book.js has `decompress`
  let shown;

  const distinct = (values) => [...new Set(values)];
  const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;
  const listed = (words) => new Intl.ListFormat("en-GB").format(words);
  const hasIntervals = (tables) => familiesOf(tables).length >= data.recipe.min_families;
  const withRole = (tables, role) => tables.filter((table) => table.role === role);

  // The controls

  // `options` are pairs of a value and its words.
  function offer(name, options, chosen = "") {
    lists[name].replaceChildren(...options.map(([value, words]) => new Option(words, value)));
    lists[name].value = chosen;
    lists[name].disabled = options.length < 2;
  }

  // Only what leaves a table is on offer.
  function showChoices({ choices, task, set, league }) {
    const left = (change) => matching(league.tables, { ...choices, ...change });
    const widths = Object.entries(data.widths).filter(([width]) => left({ width }).length);
    const sizes = distinct(left({ size: "" }).flatMap(sizesOf)).sort((first, second) => first - second);
    offer("task", data.tasks.map(({ key, title }) => [key, title]), task.key);
    offer("tables", task.sets.map(({ key }) => [key, key === "both" ? "both sets" : key]), set.key);
    offer("width", [["", "all widths"], ...widths], choices.width);
    offer("size", [["", task.ownSize ? "its own number" : "mean of all"], ...sizes.map((size) => [size, size])], choices.size);
    offer("judge", [["", "mean of all"], ...league.judges], choices.judge);
    for (const box of boxes) {
      const count = left({ kind: [box.value] }).length;
      box.checked = choices.kind.includes(box.value);
      box.parentElement.hidden = !count;
      box.nextElementSibling.textContent = `(${count})`;
    }
  }

  // The sentences

  function notice(refused) {
    if (!refused.length) return "";
    const wishes = refused.map(({ name, value }) => `${name} “${value}”`);
    return `There are no results for ${listed(wishes)} here, so this is the nearest view.`;
  }

  function scope(tables) {
    const roles = distinct(tables.map((table) => table.role));
    const byRole = listed(roles.map((role) => `${withRole(tables, role).length} ${role}`));
    const families = counted(familiesOf(tables).length, "family", "families");
    const sentence = `This view has ${byRole} ${tables.length === 1 ? "table" : "tables"} of ${families}.`;
    const warning = ` Intervals need ${data.recipe.min_families} families, so the methods have no places and follow ` +
      "the alphabet. Any gap between them may be chance.";
    return [element("b", {}, sentence), hasIntervals(tables) ? "" : warning];
  }

  function caption({ task, tables }, rows) {
    const sentences = task.ownSize
      ? [`Medians, in points of ${task.measure}: the loss against all features, and the lead over as many random ones.`]
      : [`An average method wins 50% of its duels. The lead over random subsets is a median, in points of ${task.measure}.`];
    if (hasIntervals(tables)) sentences.push("Brackets hold 95% intervals.");
    for (const row of rows.filter(({ selects }) => !selects)) sentences.push(`${row.name} mixes all features, and selects none.`);
    if (rows.some((row) => row.flattered)) {
      sentences.push("We designed the selectors marked “ours” on the development tables, so this view flatters them.");
    }
    return sentences.join(" ");
  }

  // A line for each kind. The tables of one family stand together, as they count once.
  function tableLines(tables) {
    const isPooled = distinct(tables.map((table) => table.role)).length > 1;
    const named = (family) => {
      const names = family.map((table) => table.name + (isPooled && table.role === "development" ? "*" : ""));
      return family.length > 1 ? `${listed(names)} (one family, ${family[0].family})` : names[0];
    };
    const lines = distinct(tables.map((table) => table.kind)).sort().map((kind) => {
      const families = familiesOf(tables.filter((table) => table.kind === kind));
      return element("li", {}, element("b", {}, `${kind}: `), `${families.map(named).join("; ")}.`);
    });
    return isPooled ? [...lines, element("li", {}, "A star marks a development table.")] : lines;
  }

  // The results

  function markedStandings(view) {
    const flatters = withRole(view.tables, "development").length > 0;
    return standings(data, view).map((row) => ({ ...row, flattered: flatters && row.ours }));
  }

  // A partial entry's row among all methods on the view's tables that it entered, or null if it entered none.
  function partialRow(entry, view) {
    const tables = matching(entry.tables, view.choices);
    if (!tables.length) return null;
    const rows = markedStandings({ ...view, league: entry, tables }).filter((row) => !row.baseline);
    const { place, ...row } = rows.find((other) => other.address === entry.entrant.address);
    return { ...row, tables: { value: tables.length }, rank: place && { value: `${place} of ${rows.length}` } };
  }

  function showPartial(figure, view) {
    const entries = view.set.partial;
    const rows = entries.map((entry) => partialRow(entry, view));
    const sentences = entries.map((entry, index) => {
      const absent = rows[index] ? "" : " This view holds none of that.";
      return `${entry.entrant.name} has entered ${entry.entered}.${absent}`;
    });
    sentences.push("A partial entry takes no place in the standings. Its numbers are among all methods on just what it entered.");
    figure.hidden = !entries.length;
    fillTable(figure.querySelector("table"), rows.filter(Boolean), "partial entry");
    figure.querySelector("figcaption p").textContent = sentences.join(" ");
  }

  // A plot sets the methods in an order, so a view without intervals has none.
  function plots({ task, tables }, rows) {
    if (!hasIntervals(tables)) return [];
    const [quality, costs] = task.ownSize ? ["loss", ["kept", "time", "stability"]] : ["share", ["time", "stability"]];
    return costs.map((cost) => plot(rows, cost, quality));
  }

  function show(view) {
    shown = view;
    const rows = markedStandings(view);
    const pooled = nearest(data, { ...view.choices, tables: "both" });
    showChoices(view);
    part(".board-notice").textContent = notice(view.refused);
    part(".board-scope").replaceChildren(...scope(view.tables));
    part(".board-remedy").hidden = hasIntervals(view.tables) || !hasIntervals(pooled.tables);
    part(".board-tables ul").replaceChildren(...tableLines(view.tables));
    fillTable(part(".board-standings table"), rows, "method");
    part(".board-standings figcaption p").textContent = caption(view, rows);
    if (part(".board-partial")) showPartial(part(".board-partial"), view); // only a book with partial entries has it
    part(".board-plots").replaceChildren(...plots(view, rows));
  }

  // The address

  function goTo(wishes) {
    show(nearest(data, wishes));
    history.pushState(null, "", address(shown.choices));
  }

  // A heading's anchor takes the view's place in the address. The view is then kept in that step of the history.
  function followAddress() {
    if (isAddress(location.hash)) {
      show(nearest(data, parse(location.hash)));
      if (shown.refused.length) history.replaceState(null, "", address(shown.choices));
      return;
    }
    const current = location.hash && shown ? address(shown.choices) : "";
    const view = history.state?.view ?? current;
    history.replaceState({ view }, "");
    show(nearest(data, parse(view)));
  }

  part("form").addEventListener("change", ({ target }) => {
    const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
    goTo({ ...shown.choices, [target.name]: target.name === "kind" ? ticked : target.value });
  });
  part(".board-remedy button").addEventListener("click", () => {
    goTo({ ...shown.choices, tables: "both" });
    part(".board-tables summary").focus(); // the button is gone, and this comes next
  });
  for (const button of board.querySelectorAll(".board-pointer button")) {
    button.addEventListener("click", () => {
      goTo(parse(button.dataset.view));
      const link = [...board.querySelectorAll("tbody a")].find((other) => other.getAttribute("href") === button.dataset.address);
      link.focus();
      link.scrollIntoView({ block: "center" });
    });
  }
  addEventListener("popstate", followAddress);

  followAddress();
  board.hidden = false;
  document.querySelector(".board-absent").hidden = true;
  // The browser looked for a link's target before the board was there. On Back or reload it finds its own way.
  const target = isAddress(location.hash) ? board : document.querySelector(":target");
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") target?.scrollIntoView({ behavior: "instant" });
});
