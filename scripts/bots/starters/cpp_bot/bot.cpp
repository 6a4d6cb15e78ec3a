// A Fogline bot in C++17: one JSON line in, one out, each tick. bot.toml says how to build it.
//
//     fogline run --rules contest cpp_bot raider
//
// Workers bring in resources, and Vanguards take the Beacon and guard it.
// Standard output is for plans, so log to std::cerr.

#include <iostream>
#include <map>
#include <queue>
#include <set>

#include "json.hpp"

using Cell = std::pair<int, int>;

struct Step {
  std::string direction;
  Cell cell;
};

const Cell CENTRE = {0, 0};
const size_t SEARCH_CELLS = 2000;

int wanted_workers = 4;  // `--param cpp_bot.workers=3` sets it.
Json rules;
std::set<Cell> obstacles, mines;  // The state shows only what is in sight, so remember these.
std::set<Cell> enemies;           // Those in sight in this tick.
std::map<Cell, int> crowd;        // Our objects in each cell, after the steps planned so far.

Cell to_cell(const Json& position) {
  return Cell(position.items[0].number, position.items[1].number);
}

Cell cell_of(const Json& item) { return to_cell(item["position"]); }

bool is_full(Cell cell) { return crowd[cell] >= rules["cell_capacity"].number; }

std::vector<Step> neighbours(Cell cell) {
  const Json& directions = rules["directions"];
  std::vector<Step> steps;
  for (const std::string& name : directions.keys) {
    auto [dx, dy] = to_cell(directions[name]);
    steps.push_back({name, {cell.first + dx, cell.second + dy}});
  }
  return steps;
}

std::string action(const std::string& type) { return json_object({{"type", json_string(type)}}); }

std::string action(const std::string& type, const std::string& key, const std::string& value) {
  return json_object({{"type", json_string(type)}, {key, json_string(value)}});
}

// One step towards the nearest goal, by breadth-first search. Fog counts as open ground.
std::string step(Cell start, const std::set<Cell>& goals) {
  std::map<Cell, Step> first_steps = {{start, {}}};
  std::queue<Cell> queue({start});
  for (; !queue.empty() && first_steps.size() < SEARCH_CELLS; queue.pop()) {
    Cell here = queue.front();
    if (goals.count(here)) {
      Step first = first_steps[here];
      if (here == start || is_full(first.cell)) break;
      crowd[start] -= 1;
      crowd[first.cell] += 1;
      return action("MOVE", "direction", first.direction);
    }
    for (const Step& next : neighbours(here)) {
      if (first_steps.count(next.cell) || obstacles.count(next.cell)) continue;
      if ((enemies.count(next.cell) || is_full(next.cell)) && !goals.count(next.cell)) continue;
      first_steps[next.cell] = here == start ? next : first_steps[here];
      queue.push(next.cell);
    }
  }
  return action("WAIT");
}

std::string work(const Json& worker, Cell home) {
  Cell here = cell_of(worker);
  if (worker["cargo"].number) return here == home ? action("DEPOSIT") : step(here, {home});
  if (mines.count(here)) return action("HARVEST");
  return step(here, mines.empty() ? std::set<Cell>{CENTRE} : mines);
}

std::string fight(const Json& unit, const Json& beacon) {
  Cell here = cell_of(unit);
  if (here == cell_of(beacon) && beacon["status"].text == "GROUND") return action("PICKUP_BEACON");
  for (const Step& next : neighbours(here)) {
    if (enemies.count(next.cell) && unit["unit_type"].text == "VANGUARD") {
      return action("SWEEP", "direction", next.direction);
    }
  }
  // Under `contest` the Beacon scores only near the centre, so its carrier goes there.
  bool is_carrier = unit["id"].text == beacon["carrier_id"].text;
  return step(here, {is_carrier ? CENTRE : cell_of(beacon)});
}

// Rivals who step into the same cell both fail, for ever unless one of them pauses.
bool gives_way(const Json& unit, const Json& events) {
  const std::string& id = unit["id"].text;
  for (const Json& event : events.items) {
    if (event["actor_id"].text == id && event["reason_code"].text == "MOVE_CONTESTED") {
      return id[long(event["tick"].number) % 8] < '8';  // A coin toss, the same in every run.
    }
  }
  return false;
}

Fields make_plan(const Json& state) {
  Json core;
  std::vector<Json> units;
  enemies.clear();
  crowd.clear();
  for (const Json& item : state["objects"].items) {
    const std::string& kind = item["kind"].text;
    if (kind == "OBSTACLE" || kind == "RESOURCE") {
      std::set<Cell>& known = kind == "OBSTACLE" ? obstacles : mines;
      for (const Json& position : item["positions"].items) known.insert(to_cell(position));
    } else if (item["controlled"].number) {
      crowd[cell_of(item)] += 1;
      if (kind == "CORE") core = item;
      else units.push_back(item);
    } else if (item["id"].exists) {
      enemies.insert(cell_of(item));
    }
  }
  if (!core.exists) return {};  // Destroyed, and waiting to respawn.

  Fields actions;
  std::map<std::string, int> count;
  for (const Json& unit : units) {
    const std::string& type = unit["unit_type"].text;
    count[type] += 1;
    if (gives_way(unit, state["events"])) continue;
    actions.emplace_back(unit["id"].text, type == "WORKER" ? work(unit, cell_of(core))
                                                           : fight(unit, state["champion_beacon"]));
  }

  Fields plan = {{"unit_actions", json_object(actions)}};
  bool needs_worker = count["VANGUARD"] && count["WORKER"] < wanted_workers;
  std::string wanted = needs_worker ? "WORKER" : "VANGUARD";
  bool can_pay = state["resources"].number >= rules["kinds"][wanted]["cost"].number;
  if (can_pay && !is_full(cell_of(core))) {
    plan.emplace_back("core_action", action("SPAWN", "unit_type", wanted));
  }
  return plan;
}

int main() {
  std::ios::sync_with_stdio(false);  // It makes reading much faster.
  for (Json message; (message = read_json(std::cin)).exists;) {
    // Only the first line has the rules and the parameters.
    if (message["rules"].exists) rules = message["rules"];
    if (const Json& workers = message["params"]["workers"]; workers.exists) {
      wanted_workers = workers.number;
    }
    Fields plan = make_plan(message["state"]);
    plan.emplace_back("tick", std::to_string(long(message["tick"].number)));
    std::cout << json_object(plan) << std::endl;  // std::endl also flushes the line.
  }
}
