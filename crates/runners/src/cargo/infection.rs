//! Reads the probe's log: what each test reached, and where a mutant would have done the same.

use std::collections::{BTreeMap, BTreeSet};

use incisor_model::{Observation, Plain, Sighting, Switch};
use incisor_syntax::rust::Check;

/// How a tap turned out, with the operands that are numbers.
type Outcome = (char, [Option<Plain>; 2]);

/// What one thread, or one whole program, has logged.
#[derive(Default)]
pub(super) struct Log {
    pub covers: BTreeSet<Switch>,
    taps: BTreeMap<Switch, Vec<Outcome>>,
}

impl Log {
    pub fn read(&mut self, line: &str) {
        match Vec::from_iter(line.split(' '))[..] {
            ["tap", tap, outcome, left, right] => {
                let (Ok(tap), Ok(outcome)) = (tap.parse(), outcome.parse()) else { return };
                self.taps.entry(tap).or_default().push((outcome, [left, right].map(Plain::of)));
            }
            _ => self.covers.extend(line.parse::<Switch>()),
        }
    }

    pub fn joined(logs: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for log in logs {
            all.covers.extend(log.covers);
            log.taps.into_iter().for_each(|(tap, it)| all.taps.entry(tap).or_default().extend(it));
        }
        all
    }
}

/// `logs` has each test's position, or `None` for what ran outside any.
pub(super) fn record(seen: &mut Observation, checks: &[Check], logs: Vec<(Option<u32>, Log)>) {
    let (mut sightings, mut unseen) = (BTreeMap::<Switch, Sighting>::new(), BTreeSet::new());
    for (test, mut log) in logs {
        let mut uninfected = Vec::new();
        for &Check { switch, tap, ref results, is_proof } in checks {
            let outcomes = log.taps.get(&tap).map_or(&[][..], Vec::as_slice);
            let mut is_same = true;
            for (outcome, operands) in outcomes {
                let result = results.iter().find(|it| it.0 == *outcome);
                is_same &= result.is_some_and(|it| it.1 == it.2);
                let sighting =
                    sightings.entry(switch).or_insert(Sighting { switch, ..Default::default() });
                match result {
                    None => drop(unseen.insert(switch)),
                    Some(_) if sighting.differed => {}
                    Some(&(_, old, new)) if old != new => {
                        let [original, mutated] = [old, new].map(|it| Plain::of(&it.to_string()));
                        *sighting = Sighting {
                            switch,
                            differed: true,
                            test,
                            original,
                            mutated,
                            ..Default::default()
                        };
                    }
                    Some(_) => {
                        sighting.operands.resize(2, Vec::new());
                        let sides = sighting.operands.iter_mut().zip(operands);
                        sides.for_each(|(known, value)| known.push(value.clone()));
                    }
                }
            }
            if !is_same {
                // The switch may have been asked on another thread.
                log.covers.insert(switch);
            } else if is_proof && log.covers.contains(&switch) {
                uninfected.push(switch);
            }
        }
        match test.and_then(|at| seen.tests.get_mut(at as usize)) {
            Some(run) => (run.covers, run.uninfected) = (Vec::from_iter(log.covers), uninfected),
            None => seen.covers.extend(log.covers),
        }
    }
    seen.sightings
        .extend(sightings.into_values().filter(|it| it.differed || !unseen.contains(&it.switch)));
}
