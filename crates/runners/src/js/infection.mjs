// The infection check: whether a mutant would have done, in one test, just what the original did.
//
// Each time a switch is asked, a look or a tap has to show that. Whatever they cannot show counts as infected.

import { Uses } from "./patterns.mjs";
import { isMade } from "./pure.mjs";

const { is } = Object;

/** What a switch may spend in one trial. A hot loop would cost more than it can save. */
const CREDIT = 2000;
const COST_OF_A_DIFFERENCE = 20;
const MOST_VALUES = 5;

/**
 * @typedef {import("./pure.mjs").Term} Term
 * @typedef {import("./pure.mjs").Evaluator} Evaluator
 * @typedef {Set<number>} Covers Stands for a test, or for all that runs outside one.
 *
 * @typedef {object} Contrast
 * @property {Term} original
 * @property {Term} mutated
 * @property {boolean} isTested Nothing uses more of the value than its truth.
 * @property {boolean | null} droppedIf Values with this truth are all alike.
 * @property {boolean} isProof The same value means that the mutant would have done the same.
 * @property {boolean} isTelling Another value means that it would not.
 *
 * @typedef {object} Check
 * @property {number} switch
 * @property {number} [look]
 * @property {Contrast[]} [levels] From the narrowest expression to the widest.
 * @property {number} [operandsAt] The level whose operands are reported.
 * @property {number} [tap]
 * @property {Contrast & { level: number }} [tapped]
 * @property {string} [pattern] The mutant, if the tap passes a regular expression.
 *
 * @typedef {{ level: number, isSame: boolean, isProof: boolean, original: unknown, mutated: unknown }} Outcome
 * @typedef {{ bySwitch: Map<number, Check>, byLook: Map<number, Check[]>, byTap: Map<number, Check[]> }} Table
 */

/** @param {Check[]} checks @returns {Table} */
export function tableOf(checks) {
  const grouped = (/** @type {"look" | "tap"} */ key) => {
    const groups = new Map();
    for (const check of checks) groups.set(check[key], (groups.get(check[key]) ?? []).concat(check[key] === undefined ? [] : check));
    return groups;
  };
  return { bySwitch: new Map(checks.map((it) => [it.switch, it])), byLook: grouped("look"), byTap: grouped("tap") };
}

/** What one trial has seen of one switch. */
class Account {
  credit = CREDIT;
  /** @type {Covers | undefined} Where it was asked, until a look or a tap has answered. */
  open;
  /** @type {Set<Covers>} */
  infected = new Set();
  /** Some ask was never answered. */
  hasGap = false;
  level = 0;
  /** @type {Outcome & { covers: Covers } | undefined} */
  difference;
  /** @type {(string | null)[][]} */
  operands = [];

  giveUp() {
    if (!this.open) return;
    this.infected.add(this.open);
    this.hasGap = true;
    this.open = undefined;
  }

  /** @param {Outcome} outcome @param {Covers} outside */
  settle(outcome, outside) {
    const covers = /** @type {Covers} */ (this.open);
    this.open = undefined;
    if (!(outcome.isSame && outcome.isProof)) this.infected.add(covers);
    if (outcome.isSame) {
      if (outcome.level > this.level) this.level = outcome.level;
    } else {
      this.credit -= COST_OF_A_DIFFERENCE;
      if (!this.difference || this.difference.covers === outside) this.difference = { ...outcome, covers };
    }
  }

  /** @param {unknown[]} values */
  noteOperands(values) {
    values.forEach((value, side) => {
      const known = (this.operands[side] ??= []);
      if (known.length < MOST_VALUES && !known.includes(plain(value))) known.push(plain(value));
    });
  }
}

export class Infection {
  /** @type {Map<number, Account>} */
  #accounts = new Map();
  /** @type {Map<number, { value: unknown }>} By tap: a left operand whose right one is being evaluated. */
  #lefts = new Map();
  /** @type {Map<number, Uses>} By tap. */
  #patterns = new Map();
  #table;
  #current;
  #outside;

  /** @param {Table} table @param {Covers} outside @param {() => Covers} current */
  constructor(table, outside, current) {
    this.#table = table;
    this.#outside = outside;
    this.#current = current;
  }

  /** @param {number} id @param {Covers} covers */
  ask(id, covers) {
    let account = this.#accounts.get(id);
    if (!account) this.#accounts.set(id, (account = new Account()));
    // The last evaluation has thrown, or has not ended yet.
    account.giveUp();
    if (account.difference && covers !== this.#outside && account.difference.covers === covers) return;
    account.open = covers;
    if (account.credit-- <= 0) account.giveUp();
  }

  /** @param {number} look @param {unknown[]} names @param {Evaluator} evaluator */
  look(look, names, evaluator) {
    for (const check of this.#table.byLook.get(look) ?? []) {
      const account = this.#accounts.get(check.switch);
      if (!account?.open || !check.levels) continue;
      const outcome = widest(check.levels, names, evaluator);
      const { tapped } = check;
      const isLeftToTap = outcome?.isSame ? !outcome.isProof && tapped?.isProof && tapped.level >= outcome.level : tapped && tapped.level > (outcome?.level ?? -1);
      if (!outcome || isLeftToTap) continue;
      account.settle(outcome, this.#outside);
      if (outcome.isSame && check.operandsAt !== undefined) {
        const sides = check.levels[check.operandsAt].original.slice(2);
        account.noteOperands(sides.map((term) => attempt(() => evaluator.evaluate(term, names))));
      }
    }
  }

  /** @param {number} tap @param {number} side 0 for a left operand. @param {any} value @param {Evaluator} evaluator */
  see(tap, side, value, evaluator) {
    const checks = this.#table.byTap.get(tap) ?? [];
    const left = this.#lefts.get(tap);
    if (side === 0) {
      // Two evaluations overlap, so there is no telling which operands belong together.
      if (left) for (const check of checks) this.#spoil(check.switch);
      this.#lefts.set(tap, { value });
      return;
    }
    this.#lefts.delete(tap);
    if (checks.some((it) => it.pattern !== undefined)) {
      if (!this.#patterns.has(tap)) this.#patterns.set(tap, new Uses());
      attempt(() => this.#patterns.get(tap)?.follow(value, this.#current));
    }
    for (const { switch: id, tapped, operandsAt } of checks) {
      const account = this.#accounts.get(id);
      const hasOperands = tapped?.original[0] === "binary";
      if (!account?.open || !tapped || (hasOperands && !left)) continue;
      const outcome = widest([tapped], [left?.value, value], evaluator);
      if (!outcome) continue;
      account.settle({ ...outcome, level: tapped.level }, this.#outside);
      if (operandsAt !== undefined) account.noteOperands(hasOperands ? [left?.value, value] : [undefined, undefined]);
    }
  }

  /** @param {number} id */
  #spoil(id) {
    const account = this.#accounts.get(id);
    if (!account) return;
    account.giveUp();
    account.credit = 0;
  }

  /** @param {Covers} covers */
  uninfected(covers) {
    return [...covers].filter((id) => {
      const account = this.#accounts.get(id);
      return account && account.open !== covers && !account.infected.has(covers);
    });
  }

  /** @param {(Covers | undefined)[]} tests In their normal order. @returns {import("./protocol.mjs").Sighting[]} */
  sightings(tests) {
    const positions = new Map(tests.map((covers, at) => [/** @type {object | undefined} */ (covers), at]));
    return [...this.#accounts].flatMap(([id, account]) => {
      const { pattern, tap = -1 } = this.#table.bySwitch.get(id) ?? {};
      const own = account.difference ?? (account.hasGap || account.open ? undefined : "same");
      const found = pattern === undefined ? own : this.#patterns.get(tap)?.compare(pattern);
      if (!found) return [];
      if (found === "same") return { switch: id, differed: false, level: account.level, operands: account.operands };
      const values = { original: plain(found.original), mutated: plain(found.mutated) };
      return { switch: id, differed: true, level: account.difference?.level ?? 0, test: positions.get(found.covers), ...values };
    });
  }
}

/**
 * The first level that is the same, or else the widest that could be worked out.
 * @param {Contrast[]} levels @param {unknown[]} names @param {Evaluator} evaluator @returns {Outcome | undefined}
 */
function widest(levels, names, evaluator) {
  let outcome;
  for (let level = 0; level < levels.length; level++) {
    const terms = levels[level];
    const { isTested, droppedIf, isProof, isTelling } = terms;
    let original, mutated;
    try {
      original = evaluator.evaluate(terms.original, names);
      mutated = evaluator.evaluate(terms.mutated, names);
    } catch {
      break;
    }
    if (isTested || (!!original === droppedIf && !!mutated === droppedIf)) [original, mutated] = [!!original, !!mutated];
    if (is(original, mutated)) return { level, isSame: true, isProof, original, mutated };
    if (isTelling && !(isMade(original) && isMade(mutated))) outcome = { level, isSame: false, isProof, original: kept(original), mutated: kept(mutated) };
  }
  return outcome;
}

/** Other values may be secret, or large. @param {unknown} value */
function kept(value) {
  return typeof value === "number" || typeof value === "boolean" ? value : undefined;
}

/** @param {unknown} value */
function plain(value) {
  return kept(value) === undefined ? null : is(value, -0) ? "-0" : `${value}`;
}

/** @param {() => unknown} work */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}
