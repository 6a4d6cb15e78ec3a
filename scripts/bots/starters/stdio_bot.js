// A Fogline bot for Node.js, with no dependencies: one JSON line in, one out, each tick.
//
//     fogline run --rules contest "mine=stdio:node stdio_bot.js" raider
//
// Workers bring in resources, and Vanguards take the Beacon and guard it.
// Standard output is for plans, so log with console.error.

const SEARCH_CELLS = 2000;

// A cell is the text "x,y", since a Set compares arrays by identity.
const CENTRE = "0,0";
const cellOf = (item) => String(item.position);

const params = { workers: 4 }; // `--param mine.workers=3` sets it.
let rules;
const obstacles = new Set(); // The state shows only what is in sight, so remember these.
const mines = new Set();

function makePlan(state) {
  const own = [];
  const enemies = new Set();
  for (const item of state.objects) {
    if (item.kind === "OBSTACLE" || item.kind === "RESOURCE") {
      const known = item.kind === "OBSTACLE" ? obstacles : mines;
      for (const position of item.positions) known.add(String(position));
    } else if (item.controlled) own.push(item);
    else if (item.id) enemies.add(cellOf(item));
  }
  const core = own.find((item) => item.kind === "CORE");
  if (!core) return {}; // Destroyed, and waiting to respawn.

  const crowd = {};
  for (const cell of own.map(cellOf)) crowd[cell] = (crowd[cell] ?? 0) + 1;
  const plan = { unit_actions: {} };
  for (const unit of own.filter((item) => item !== core && !givesWay(item, state.events))) {
    plan.unit_actions[unit.id] =
      unit.unit_type === "WORKER"
        ? work(unit, cellOf(core), crowd, enemies)
        : fight(unit, state.champion_beacon, crowd, enemies);
  }

  const count = (type) => own.filter((unit) => unit.unit_type === type).length;
  const wanted = count("VANGUARD") && count("WORKER") < params.workers ? "WORKER" : "VANGUARD";
  if (crowd[cellOf(core)] < rules.cell_capacity && state.resources >= rules.kinds[wanted].cost) {
    plan.core_action = { type: "SPAWN", unit_type: wanted };
  }
  return plan;
}

// Rivals who step into the same cell both fail, for ever unless one of them pauses.
function givesWay(unit, events) {
  return events.some(
    (event) =>
      event.actor_id === unit.id &&
      event.reason_code === "MOVE_CONTESTED" &&
      unit.id[event.tick % 8] < "8", // A coin toss that is the same in every run.
  );
}

function work(worker, home, crowd, enemies) {
  const here = cellOf(worker);
  if (worker.cargo) {
    return here === home ? { type: "DEPOSIT" } : step(here, new Set([home]), crowd, enemies);
  }
  if (mines.has(here)) return { type: "HARVEST" };
  return step(here, mines.size ? mines : new Set([CENTRE]), crowd, enemies);
}

function fight(unit, beacon, crowd, enemies) {
  const here = cellOf(unit);
  if (here === cellOf(beacon) && beacon.status === "GROUND") return { type: "PICKUP_BEACON" };
  for (const [direction, cell] of neighbours(here)) {
    if (enemies.has(cell) && unit.unit_type === "VANGUARD") return { type: "SWEEP", direction };
  }
  // Under `contest` the Beacon scores only near the centre, so its carrier goes there.
  const goal = unit.id === beacon.carrier_id ? CENTRE : cellOf(beacon);
  return step(here, new Set([goal]), crowd, enemies);
}

// One step towards the nearest goal, by breadth-first search. Fog counts as open ground.
function step(start, goals, crowd, enemies) {
  const firstSteps = new Map([[start, null]]); // Also the queue: a Map keeps its order.
  for (const [here, first] of firstSteps) {
    if (goals.has(here)) {
      if (!first || crowd[first.cell] >= rules.cell_capacity) break;
      crowd[start] -= 1;
      crowd[first.cell] = (crowd[first.cell] ?? 0) + 1;
      return { type: "MOVE", direction: first.direction };
    }
    if (firstSteps.size >= SEARCH_CELLS) break;
    for (const [direction, cell] of neighbours(here)) {
      const isTaken = enemies.has(cell) || crowd[cell] >= rules.cell_capacity;
      if (firstSteps.has(cell) || obstacles.has(cell) || (isTaken && !goals.has(cell))) continue;
      firstSteps.set(cell, first ?? { direction, cell });
    }
  }
  return { type: "WAIT" };
}

function neighbours(cell) {
  const [x, y] = cell.split(",").map(Number);
  return Object.entries(rules.directions).map(([name, [dx, dy]]) => [name, `${x + dx},${y + dy}`]);
}

// This form of import works both in a CommonJS project and in one of ES modules.
import("node:readline").then(async ({ createInterface }) => {
  for await (const line of createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    // Only the first line has the rules and the parameters.
    rules = message.rules ?? rules;
    Object.assign(params, message.params);
    console.log(JSON.stringify({ tick: message.tick, ...makePlan(message.state) }));
  }
});
