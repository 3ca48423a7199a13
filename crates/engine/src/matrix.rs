//! The full matrix: every test against every mutant that it covers, to find tests that check nothing.

use std::collections::BTreeSet;
use std::sync::Mutex;

use incisor_host::lock;
use incisor_model::{Judgement, Switch, TestId};
use incisor_protocol::Step;

use crate::baseline::Baseline;
use crate::confirm::Confirmation;
use crate::coverage::Cover;
use crate::suite::Suite;
use crate::worker::{Run, Worker};

#[derive(Default)]
pub(crate) struct Matrix {
    /// Tests that passed on a mutant that they cover.
    tried: Mutex<BTreeSet<TestId>>,
    /// Tests that killed a mutant, or were not seen to pass on one.
    excused: Mutex<BTreeSet<TestId>>,
}

impl Matrix {
    /// For a mutant that every test passed on.
    pub fn passed(&self, tests: &[TestId]) {
        lock(&self.tried).extend(tests);
    }

    /// For a mutant that its tests were not all tried on.
    pub fn excuse(&self, tests: &[TestId]) {
        lock(&self.excused).extend(tests);
    }

    /// Runs all the tests that cover a detected mutant. Returns those that fail on it.
    pub fn fill(
        &self,
        worker: &mut Worker<'_>,
        baseline: &Baseline,
        switch: Switch,
    ) -> Step<Vec<TestId>> {
        let mut killers = Vec::new();
        for covers in baseline.coverage.of(switch).chunk_by(|a, b| a.suite == b.suite) {
            let suite = &baseline.suites[covers[0].suite as usize];
            let everyone = covers.iter().any(|cover| cover.test == Cover::OUTSIDE);
            let covering: Vec<u32> = if everyone {
                (0..suite.tests.len() as u32).collect()
            } else {
                covers.iter().map(|it| it.test).collect()
            };
            let run = Confirmation::new(worker, suite, switch).run_through(None)?;
            if matches!(run.judgement, Judgement::Failed(_))
                && worker.run(worker.control(suite), suite.care())?.is_sound()
            {
                let again = Confirmation::new(worker, suite, switch).run_through(None)?;
                let twice = failed(worker, &run)
                    .into_iter()
                    .filter(|test| failed(worker, &again).contains(test));
                killers.extend(twice.filter(|&test| !worker.job.context.tests.is_flaky(test)));
            }
            for at in covering {
                let test = suite.tests[at as usize].id;
                // A run that was cut short says nothing of the tests that it did not get to.
                let unreached =
                    !passes(worker, &run, suite, at) && !failed(worker, &run).contains(&test);
                let passed = if unreached && !lock(&self.excused).contains(&test) {
                    let alone =
                        Confirmation::new(worker, suite, switch).run_through(Some(&[at]))?;
                    passes(worker, &alone, suite, at)
                } else {
                    passes(worker, &run, suite, at)
                };
                lock(if passed { &self.tried } else { &self.excused }).insert(test);
            }
        }
        self.excuse(&killers);
        Ok(killers)
    }

    /// The tests that were tried against every mutant they cover, and killed none.
    pub fn idle(&self) -> Vec<TestId> {
        lock(&self.tried).difference(&lock(&self.excused)).copied().collect()
    }
}

fn failed(worker: &Worker<'_>, run: &Run) -> BTreeSet<TestId> {
    run.seen.failures.iter().map(|failure| worker.test_id(failure)).collect()
}

fn passes(worker: &Worker<'_>, run: &Run, suite: &Suite, at: u32) -> bool {
    let seen = run.seen.tests.get(at as usize);
    seen.is_some_and(|test| {
        test.passed && worker.job.test_id(&test.file, &test.name) == suite.tests[at as usize].id
    })
}
