"""A Fogline bot. Workers bring in resources, and Vanguards take the Beacon and guard it.

    fogline run --rules contest bot.py raider --replay match.fogline
    fogline replay view match.fogline  # It shows the bot's notes and drawings too.

To improve it: build Rangers, defend the Core, and send a Worker for the Beacon at once.
"""

from fogline.engine import Navigator, Piece, Plan, View

PARAMS = {"workers": 4}  # `--param bot.workers=3` sets it, and `fogline tune` searches for it.

navigator = Navigator()  # It remembers the map, and walks each Unit to its goal.


def act(view: View) -> Plan:
    plan = Plan()
    if view.core is None:  # Destroyed, and waiting to respawn.
        return plan
    navigator.knowledge.update(view)
    for worker in view.workers:
        work(view, plan, worker, view.core)
    for vanguard in view.vanguards:
        fight(view, plan, vanguard)
    needs_worker = view.vanguards and len(view.workers) < PARAMS["workers"]
    wanted = "WORKER" if needs_worker else "VANGUARD"
    if view.resources >= view.price(wanted):
        plan.spawn(wanted)
    else:
        plan.note(f"Saving for a {wanted}", at=view.core)
    return navigator.steer(view, plan)


def work(view: View, plan: Plan, worker: Piece, core: Piece) -> None:
    mines = navigator.knowledge.resource_cells()
    if worker.cargo and worker.position == core.position:
        plan.deposit(worker)
    elif worker.cargo:
        navigator.go_to(worker, core.position)
    elif worker.position in mines:
        plan.harvest(worker)
    elif mines:
        nearest = min(mines, key=lambda mine: view.rules.grid.distance(mine, worker.position))
        navigator.go_to(worker, nearest)
        plan.draw(nearest, "yellow")
    else:
        navigator.explore(worker)


def fight(view: View, plan: Plan, vanguard: Piece) -> None:
    if vanguard.position == view.beacon.position and view.beacon.status == "GROUND":
        plan.pick_up_beacon(vanguard)
        return
    for enemy in view.enemies:
        if direction := view.rules.grid.direction(vanguard.position, enemy.position):
            plan.sweep(vanguard, direction)
            return
    # Under `contest` the Beacon scores only near the centre, so its carrier goes there.
    is_carrier = vanguard.id == view.beacon.carrier_id
    navigator.go_to(vanguard, (0, 0) if is_carrier else view.beacon.position)
