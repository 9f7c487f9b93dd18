// The leaderboard. Its markup and data come from extensions/benchmark/results/leaderboard.py, and its summaries are those of League.
(() => {
  const ALL = "";
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const mean = (values) => sum(values) / values.length;
  const sorted = (values) => Float64Array.from(values).sort();
  const distinct = (values) => [...new Set(values)];

  // Summaries

  function withInterval(value, ordered, trim) {
    return trim === null ? { value } : { value, low: ordered[trim], high: ordered.at(-1 - trim) };
  }

  function bootstrapMean(values, recipe) {
    const count = values.length;
    let state = recipe.seed;
    const draw = () => {
      state = (state * recipe.multiplier) % recipe.modulus;
      return values[state % count];
    };
    const resamples = Array.from({ length: recipe.resamples }, () => mean(values.map(draw)));
    return withInterval(mean(values), sorted(resamples), recipe.bootstrap_trims[count]);
  }

  function median(values, recipe) {
    const ordered = sorted(values);
    const middle = (values.length - 1) / 2;
    const value = (ordered[Math.floor(middle)] + ordered[Math.ceil(middle)]) / 2;
    return withInterval(value, ordered, recipe.median_trims[values.length]);
  }

  // One method's mean in each family, over some grids of tables by methods. A table may lack a size.
  function byFamily(families, grids, method) {
    const onTable = (table) => mean(grids.map((grid) => grid[table][method]).filter((cell) => cell !== null));
    return families.map((tables) => mean(tables.map(onTable)));
  }

  // The chosen tables, as a list of their numbers for each family.
  function chosenFamilies(division, choice) {
    const families = [];
    division.tables.forEach((table, number) => {
      const matches = ["kind", "width"].every((key) => [ALL, table[key]].includes(choice[key]));
      const hasSize = choice.size === ALL || division.leads[0][sizeIndex(division, choice)][number][0] !== null;
      if (matches && hasSize) (families[table.family] ??= []).push(number);
    });
    return families.filter(Boolean);
  }

  const sizeIndex = (division, choice) => division.sizes.indexOf(Number(choice.size));

  function fixedSizeSummary(division, choice, families, method, recipe) {
    // An index of -1 stands for all judges or all sizes.
    const judge = division.judges.indexOf(choice.judge);
    const size = sizeIndex(division, choice);
    const pick = (list, index) => (index < 0 ? list : [list[index]]);
    const field = division.methods.filter((other) => !other.baseline).length;
    const opponents = division.methods[method].baseline ? field : field - 1;
    const halfWins = byFamily(families, [division.halfWins.at(judge).at(size)], method);
    const leadGrids = pick(division.leads, judge).flatMap((bySize) => pick(bySize, size));
    const leads = byFamily(families, leadGrids, method);
    return {
      share: bootstrapMean(halfWins.map((count) => (50 * count) / opponents), recipe),
      lead: division.methods[method].random ? { value: NaN } : median(leads, recipe),
      meanLead: mean(leads),
      stability: { value: mean(byFamily(families, pick(division.stabilities, size), method)) },
    };
  }

  function ownSizeSummary(division, choice, families, method, recipe) {
    const values = (grid) => byFamily(families, [grid], method);
    return {
      loss: median(values(division.losses), recipe),
      lead: median(values(division.leads), recipe),
      kept: median(values(division.kept), recipe),
      stability: { value: mean(values(division.stabilities)) },
    };
  }

  function standings(division, choice, families, recipe) {
    const summary = division.ownSize ? ownSizeSummary : fixedSizeSummary;
    const rows = division.methods.map((facts, method) => ({
      ...facts,
      ...summary(division, choice, families, method, recipe),
      time: { value: Math.exp(median(byFamily(families, [division.logTimes], method), recipe).value) },
      unfinished: { value: sum(families.flat().map((table) => division.unfinished[table][method])) },
    }));
    if (division.ownSize) return rows.sort((first, second) => first.loss.value - second.loss.value);
    const share = (row) => Number(row.share.value.toFixed(9));
    return rows.sort((first, second) => share(second) - share(first) || second.meanLead - first.meanLead);
  }

  // A partial entry's row among all methods on the chosen tables that it entered, or null if it entered none.
  function partialRow(entry, choice, recipe) {
    if (choice.size !== ALL && sizeIndex(entry, choice) < 0) return null;
    const families = chosenFamilies(entry, choice);
    if (!families.length) return null;
    const ranked = standings(entry, choice, families, recipe).filter((row) => !row.baseline);
    const index = ranked.findIndex((row) => row.address === entry.entrant.address);
    return { ...ranked[index], tables: { value: families.flat().length }, rank: { value: `${index + 1} of ${ranked.length}` } };
  }

  // The table

  const fixed = (decimals) => (value) => Number(value.toFixed(decimals)).toFixed(decimals).replace("-", "−");
  const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(1);
  const times = (value) => `${Number(value.toPrecision(2))}×`;
  const COLUMNS = {
    rank: { title: "would rank", format: String },
    tables: { title: "tables", format: String },
    share: { title: "duels won (%)", format: fixed(0) },
    loss: { title: "points lost", format: signed },
    kept: { title: "features kept (%)", format: fixed(1) },
    lead: { title: "lead over random", format: signed },
    time: { title: "relative time", format: times },
    stability: { title: "stability", format: fixed(2) },
    unfinished: { title: "not finished", format: fixed(0) },
  };

  function element(tag, attributes = {}, ...children) {
    const isDrawn = ["svg", "line", "polyline", "circle", "text"].includes(tag);
    const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  function bar({ value, low = value, high = value }) {
    const range = element("span", { class: "range", style: `left: ${low}%; width: ${high - low}%` });
    const dot = element("span", { class: "dot", style: `left: ${value}%` });
    return element("span", { class: "bar", "aria-hidden": true }, range, dot);
  }

  function cell(key, estimate) {
    const { format } = COLUMNS[key];
    if (Number.isNaN(estimate.value)) return element("td", { "data-key": key }, "–");
    const node = element("td", { "data-key": key }, format(estimate.value));
    if ("low" in estimate) {
      node.append(" ", element("span", { class: "interval" }, `[${format(estimate.low)}, ${format(estimate.high)}]`));
    }
    if (key === "share") node.append(bar(estimate));
    return node;
  }

  function fillTable(table, rows, firstTitle) {
    const keys = Object.keys(COLUMNS).filter((key) => key in rows[0]);
    const titles = [firstTitle, ...keys.map((key) => COLUMNS[key].title)];
    const head = element("tr", {}, ...titles.map((title) => element("th", { scope: "col" }, title)));
    const placed = rows.filter((row) => "share" in row && !row.baseline && !row.rank);
    const lines = rows.map((row) => {
      const place = placed.includes(row) ? `${placed.indexOf(row) + 1}.\u00a0` : "";
      const name = element("th", { scope: "row" }, place, element("a", { href: row.address }, row.name));
      return element("tr", { class: row.baseline ? "baseline" : "" }, name, ...keys.map((key) => cell(key, row[key])));
    });
    table.replaceChildren(element("thead", {}, head), element("tbody", {}, ...lines));
  }

  function fillPartial(figure, entries, choice, recipe) {
    figure.hidden = !entries.length;
    const rows = entries.map((entry) => partialRow(entry, choice, recipe));
    const table = figure.querySelector("table");
    if (rows.some(Boolean)) fillTable(table, rows.filter(Boolean), "partial entry");
    else table.replaceChildren();
    const sentences = entries.map((entry, index) => {
      const absent = rows[index] ? "" : " This choice holds none of that.";
      return `${entry.entrant.name} has entered ${entry.entered}.${absent}`;
    });
    sentences.push("A partial entry takes no place in the standings. Its numbers are among all methods on just what it entered.");
    figure.querySelector("figcaption p").textContent = sentences.join(" ");
  }

  // The plots

  const PLOT = { width: 340, left: 34, right: 192, names: 202, top: 26, below: 42, line: 15 };

  // `position` runs from 0 at the first tick to 1 at the last.
  function linearScale(ticks) {
    return { ticks, text: (tick) => `${tick}`.replace("-", "−"), position: (value) => (value - ticks[0]) / (ticks.at(-1) - ticks[0]) };
  }

  function scaleFor(key, values) {
    if (key === "share" || key === "kept") return linearScale([0, 25, 50, 75, 100]);
    if (key === "stability") return linearScale(Math.min(...values) < -0.02 ? [-0.5, 0, 0.5, 1] : [0, 0.5, 1]);
    if (key === "time") {
      const reach = Math.ceil(Math.max(1, ...values.map((value) => Math.abs(Math.log10(value)))));
      const position = (value) => 0.5 + Math.log10(value) / (2 * reach);
      return { ticks: [10 ** -reach, 1, 10 ** reach], text: times, position };
    }
    const worst = Math.ceil(Math.max(1, ...values));
    const best = Math.floor(Math.min(0, ...values));
    return linearScale(distinct([worst, 0, best])); // a smaller loss is better, so it is drawn higher
  }

  // Names keep their points' order, as near to them as they can without touching.
  function spread(heights, lowest) {
    const spaced = [];
    for (const height of heights) spaced.push(Math.max(height, (spaced.at(-1) ?? -Infinity) + PLOT.line));
    return spaced.map((height, index) => Math.min(height, lowest - PLOT.line * (spaced.length - 1 - index)));
  }

  function plot(allRows, across, up) {
    const rows = allRows.filter((row) => !row.baseline);
    const bottom = PLOT.top + Math.max(150, PLOT.line * (rows.length + 5));
    const [xScale, yScale] = [across, up].map((key) => scaleFor(key, rows.map((row) => row[key].value)));
    const x = (value) => PLOT.left + xScale.position(value) * (PLOT.right - PLOT.left);
    const y = (value) => bottom - yScale.position(value) * (bottom - PLOT.top);
    const text = (content, x, y, anchor) => element("text", { x, y, "text-anchor": anchor }, content);
    const parts = [
      text(COLUMNS[up].title, 0, 9, "start"),
      text(COLUMNS[across].title, (PLOT.left + PLOT.right) / 2, bottom + 32, "middle"),
    ];
    for (const tick of xScale.ticks) {
      parts.push(element("line", { x1: x(tick), x2: x(tick), y1: PLOT.top, y2: bottom }));
      parts.push(text(xScale.text(tick), x(tick), bottom + 14, "middle"));
    }
    for (const tick of yScale.ticks) {
      parts.push(element("line", { x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }));
      parts.push(text(yScale.text(tick), PLOT.left - 7, y(tick), "end"));
    }
    const heights = spread(rows.map((row) => y(row[up].value)), bottom);
    rows.forEach((row, index) => {
      const [cx, cy] = [x(row[across].value), y(row[up].value)];
      parts.push(element("polyline", { points: `${cx},${cy} ${PLOT.names - 3},${heights[index]}` }));
      parts.push(element("circle", { cx, cy, r: 3.5 }), text(row.name, PLOT.names, heights[index], "start"));
    });
    const description = `${COLUMNS[up].title} against ${COLUMNS[across].title}; the table above has the numbers`;
    const viewBox = `0 0 ${PLOT.width} ${bottom + PLOT.below}`;
    return element("svg", { viewBox, role: "img", "aria-label": description }, ...parts);
  }

  // The choices

  // A list keeps its value if that is still on offer.
  function offer(select, values, wordsForAll) {
    const before = select.value;
    const options = values.map((value) => new Option(value, value));
    if (wordsForAll) options.unshift(new Option(wordsForAll, ALL));
    if (options.map((option) => option.value).join() === [...select.options].map((option) => option.value).join()) return;
    select.replaceChildren(...options);
    select.disabled = !values.length;
    if (options.some((option) => option.value === before)) select.value = before;
  }

  function updateChoices(lists, data) {
    offer(lists.task, distinct(data.divisions.map((division) => division.task)));
    const ofTask = data.divisions.filter((division) => division.task === lists.task.value);
    offer(lists.role, ofTask.map((division) => division.role));
    // A task with development tables only must not leave them chosen for the next task.
    if (!lists.role.dataset.picked) lists.role.selectedIndex = 0;
    const division = ofTask.find(({ role }) => role === lists.role.value);
    const found = (key) => distinct(division.tables.map((table) => table[key]));
    offer(lists.kind, found("kind").sort(), "all kinds");
    offer(lists.width, data.widths.filter((width) => found("width").includes(width)), "all widths");
    offer(lists.judge, division.judges, "mean of all");
    offer(lists.size, division.sizes, division.ownSize ? "its own number" : "mean of all");
    return division;
  }

  function scope(division, families, recipe) {
    const count = families.flat().length;
    if (!count) return "No table matches this choice.";
    const tables = `${count} ${division.role} ${count === 1 ? "table" : "tables"}`;
    const sentences = [`This choice leaves ${tables} of ${families.length} ${families.length === 1 ? "family" : "families"}.`];
    if (families.length < recipe.min_families) {
      sentences.push(`That is too few for an interval, which needs ${recipe.min_families} families, so the order may be chance.`);
    }
    if (division.role === "development") sentences.push("Our own selectors were designed on these tables, which flatters them.");
    return sentences.join(" ");
  }

  function caption(division) {
    const meaning = division.ownSize
      ? `Medians, in points of ${division.measure}: the loss against all features, and the lead over as many random ones.`
      : `The lead over random subsets is a median, in points of ${division.measure}. The two baselines are in italics.`;
    return `${meaning} Brackets hold 95% intervals.`;
  }

  function render(board, data) {
    const lists = Object.fromEntries([...board.querySelectorAll("select")].map((list) => [list.name, list]));
    const division = updateChoices(lists, data);
    const choice = Object.fromEntries(Object.values(lists).map((list) => [list.name, list.value]));
    const families = chosenFamilies(division, choice);
    board.querySelector("[role=status]").textContent = scope(division, families, data.recipe);
    board.querySelector(".board-results").hidden = !families.length;
    if (!families.length) return;
    const rows = standings(division, choice, families, data.recipe);
    fillTable(board.querySelector("table"), rows, "method");
    board.querySelector("figcaption p").textContent = caption(division);
    const apart = board.querySelector(".board-partial"); // only a book with partial entries has it
    if (apart) fillPartial(apart, division.partial, choice, data.recipe);
    const [quality, costs] = division.ownSize ? ["loss", ["kept", "time", "stability"]] : ["share", ["time", "stability"]];
    board.querySelector(".board-plots").replaceChildren(...costs.map((cost) => plot(rows, cost, quality)));
  }

  // Opens the view in which a method stands, and goes to its row.
  function showMethod(board, data, { task, role, address }) {
    const lists = board.querySelector("form").elements;
    lists.task.value = task;
    render(board, data); // the tables on offer depend on the task
    lists.role.value = role;
    lists.role.dataset.picked = "yes";
    for (const name of ["kind", "width", "judge", "size"]) lists[name].value = ALL;
    render(board, data);
    const link = [...board.querySelectorAll("tbody a")].find((other) => other.getAttribute("href") === address);
    link.focus();
    link.scrollIntoView({ block: "center" });
  }

  function unpack(packed) {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }

  document.addEventListener("DOMContentLoaded", async () => {
    const board = document.querySelector(".board");
    if (!board) return;
    const data = await unpack(board.dataset.packed);
    board.addEventListener("change", (event) => {
      event.target.dataset.picked = "yes";
      render(board, data);
    });
    for (const button of board.querySelectorAll(".board-pointer button")) {
      button.addEventListener("click", () => showMethod(board, data, button.dataset));
    }
    render(board, data);
    board.hidden = false;
    document.querySelector(".board-absent").hidden = true;
  });
})();
