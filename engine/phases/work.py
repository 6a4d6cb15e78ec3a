"""Workers harvest resources and bring them to their Core."""

from fogline.engine.tick import Tick

LOAD = 1
BEACON_BONUS = 1


def harvest(tick: Tick) -> None:
    holder = tick.world.beacon_holder
    for worker, _ in tick.doing("HARVEST"):
        if not tick.world.terrain.has_resource(worker.position):
            tick.report(worker, "HARVEST_FAILED", "NOT_RESOURCE_CELL")
        elif worker.cargo:
            tick.report(worker, "HARVEST_FAILED", "CARGO_FULL")
        else:
            bonus = BEACON_BONUS if worker.owner is holder else 0
            worker.cargo = LOAD + bonus
            tick.report(worker, "HARVEST_SUCCEEDED", amount=worker.cargo)
            if bonus:
                tick.report(worker, "BEACON_HARVEST_BONUS", amount=bonus)


def deposit(tick: Tick) -> None:
    for worker, _ in tick.doing("DEPOSIT"):
        player, core = worker.owner, worker.owner.core
        if not worker.cargo:
            tick.report(worker, "DEPOSIT_FAILED", "WORKER_EMPTY")
        elif core is None or core.position != worker.position:
            tick.report(worker, "DEPOSIT_FAILED", "CORE_NOT_PRESENT")
        elif core in tick.busy_cores:
            tick.report(worker, "DEPOSIT_FAILED", "CORE_MOVING", target=core.id)
        else:
            amount, worker.cargo = worker.cargo, 0
            player.resources += amount
            player.deposited += amount
            tick.report(worker, "DEPOSIT_SUCCEEDED", target=core.id, amount=amount)
