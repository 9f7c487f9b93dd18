// The leaderboard's views: what an address asks for, and which tables that leaves.
// An address ends like "#task=classes&tables=both&kind=genes,text&width=wide&size=10&judge=forest".
// Its parts are the "choices". Any may be left out, which gives the first task or set of tables, and all of the rest.
const boardViews = (() => {
  const NAMES = ["task", "tables", "kind", "width", "size", "judge"];

  // No heading's anchor holds this sign.
  const isAddress = (fragment) => fragment.includes("=");

  // The kinds are a list, and every other choice is a string.
  function parse(fragment) {
    const parts = new URLSearchParams(fragment.replace(/^#/, ""));
    const kind = parts.getAll("kind").flatMap((kinds) => kinds.split(","));
    return { ...Object.fromEntries(parts), kind: [...new Set(kind.filter(Boolean))] };
  }

  function address(choices) {
    const given = NAMES.filter((name) => choices[name]?.length);
    return `#${given.map((name) => `${name}=${[choices[name]].flat().map(encodeURIComponent).join(",")}`).join("&")}`;
  }

  const sizesOf = (table) => (table.halfWins ? Object.keys(table.leads) : []);

  function matching(tables, { kind, width, size }) {
    return tables
      .filter((table) => !kind.length || kind.includes(table.kind))
      .filter((table) => !width || table.width === width)
      .filter((table) => !size || sizesOf(table).includes(size));
  }

  // The leagues of one set have the same methods, so their tables can be put together.
  function pool(task, set) {
    const leagues = set.leagues.map((position) => task.leagues[position]);
    const isShared = ([judge]) => leagues.every((league) => judge in league.judges);
    return {
      methods: leagues[0].methods,
      judges: new Map(Object.entries(leagues[0].judges).filter(isShared)),
      tables: leagues.flatMap((league) => league.tables),
    };
  }

  // The view that grants as many of the wishes as leave a table, the earlier ones first. It lists those `refused`.
  function nearest(data, wishes) {
    const choices = { kind: [] };
    const grant = (name, isPossible) => {
      if (wishes[name] && isPossible) choices[name] = wishes[name];
    };
    const task = data.tasks.find(({ key }) => key === wishes.task) ?? data.tasks[0];
    choices.task = task.key;
    const set = task.sets.find(({ key }) => key === wishes.tables) ?? task.sets[0];
    grant("tables", set.key === wishes.tables);

    const league = pool(task, set);
    const leavesTables = (change) => matching(league.tables, { ...choices, ...change }).length > 0;
    const keepKinds = (kinds) => kinds.filter((kind) => leavesTables({ kind: [kind] })).sort();
    choices.kind = keepKinds(wishes.kind);
    grant("width", leavesTables({ width: wishes.width }));
    grant("size", leavesTables({ size: wishes.size }));
    grant("judge", league.judges.has(wishes.judge));
    choices.kind = keepKinds(choices.kind); // the width or the size may have taken all tables of one kind

    const granted = (name) => (NAMES.includes(name) ? [choices[name]].flat() : []);
    const refused = Object.entries(wishes)
      .flatMap(([name, values]) => [values].flat().map((value) => ({ name, value })))
      .filter(({ name, value }) => value && !granted(name).includes(value));
    return { choices, refused, task, set, league, tables: matching(league.tables, choices) };
  }

  return { isAddress, parse, address, sizesOf, matching, nearest };
})();
