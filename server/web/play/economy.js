// Ports of `price`, `upkeep` and `capacity` in engine/model/rules.py, used for display only.

/** @import { Rules } from "../protocol/types.js" */

/**
 * @param {Rules} rules
 * @param {string} unitType
 * @param {number} units
 */
export function price({ kinds, pricing }, unitType, units) {
  const { cost } = kinds[unitType];
  if (!pricing || units < pricing.from_units) return cost;
  const rises = BigInt(Math.floor((units - pricing.from_units) / pricing.step_units) + 1);
  const [above, below] = [
    BigInt(cost) * BigInt(100 + pricing.rise_percent) ** rises,
    100n ** rises,
  ];
  return Number((2n * above + below) / (2n * below));
}

/**
 * @param {Rules} rules
 * @param {number} units
 */
export function upkeep({ upkeep_tier_units }, units) {
  const tier = upkeep_tier_units ? Math.floor(units / upkeep_tier_units) : 0;
  return (tier * (tier + 1)) / 2;
}

/**
 * @param {Rules} rules
 * @param {number} units
 */
export function capacity({ storage }, units) {
  return storage ? Math.max(storage.least, storage.per_unit * units) : null;
}
