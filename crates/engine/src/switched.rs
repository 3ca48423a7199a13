//! Judges one mutant that has a switch, or refers it to the reference engine.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use incisor_host::lock;
use incisor_model::{Status, Switch, TestId};
use incisor_protocol::Step;

use crate::baseline::Baseline;
use crate::confirm::{Confirmation, SuiteResult};
use crate::coverage::Cover;
use crate::matrix::Matrix;
use crate::order::{Killers, Try};
use crate::reference::{Batch, Fallback};
use crate::suite::SuiteTest;
use crate::worker::Worker;
use crate::{Job, Verdict};

pub(crate) struct Fast<'a> {
    pub job: &'a Job<'a>,
    pub baseline: Baseline,
    pub killers: Killers,
    pub matrix: Option<Matrix>,
    pub shared: bool,
    pub worker_count: u32,
    pub unconfirmed: HashMap<Switch, String>,
    /// What the related tests have missed, each with the number of tests that reached it then.
    pub missed: Mutex<HashMap<Switch, (Verdict, usize)>>,
    /// For plain runs of all tests.
    pub whole: Mutex<Batch>,
    /// For plain runs of the tests that fail when instrumented, if there are any.
    pub partial: Option<Mutex<Batch>>,
}

impl Fast<'_> {
    /// For while some suites have not run yet: only a detection is a verdict.
    pub fn look_for_a_kill(&self, worker: &mut Worker<'_>, switch: Switch) -> Step<()> {
        let verdict = self.try_tests(worker, switch)?;
        if verdict.status.is_detected() {
            self.conclude(switch, verdict);
        } else {
            lock(&self.missed).insert(switch, (verdict, self.baseline.coverage.of(switch).len()));
        }
        Ok(())
    }

    pub fn judge(&self, worker: &mut Worker<'_>, switch: Switch) -> Step<()> {
        let missed = lock(&self.missed).remove(&switch);
        let missed = missed.filter(|it| it.1 == self.baseline.coverage.of(switch).len());
        let verdict = missed.map_or_else(|| self.try_tests(worker, switch), |it| Ok(it.0))?;
        self.conclude(switch, verdict);
        Ok(())
    }

    fn try_tests(&self, worker: &mut Worker<'_>, switch: Switch) -> Step<Verdict> {
        let began = Instant::now();
        let covered_by = self.covered_by(switch);
        let kept = self.recall(worker, switch)?;
        let found = kept.map_or_else(|| self.try_covering_suites(worker, switch), Ok);
        let mut verdict = worker.qualify(Verdict { covered_by, ..found? });
        let reaching = || self.tests_reaching(switch).map(|test| test.id).collect::<Vec<_>>();
        match &self.matrix {
            Some(matrix) if verdict.status.is_detected() => {
                verdict.other_killers = matrix.fill(worker, &self.baseline, switch)?;
                verdict = worker.qualify(verdict);
                verdict.other_killers.retain(|&test| Some(test) != verdict.killed_by);
            }
            Some(matrix) if verdict.status == Status::Survived => matrix.passed(&reaching()),
            Some(matrix) => matrix.excuse(&reaching()),
            None => {}
        }
        verdict.duration += began.elapsed();
        Ok(verdict)
    }

    fn conclude(&self, switch: Switch, mut verdict: Verdict) {
        if self.job.context.options.timings && !verdict.evidence.reused {
            self.job.context.clock.needed(self.own_time(switch, &verdict) / self.worker_count);
        }
        let survived = verdict.status == Status::Survived;
        if survived {
            let (why, seen) = crate::why::explain(self.job, &self.baseline, switch).unzip();
            (verdict.evidence.why, verdict.evidence.seen) = (why, seen.map(Box::new));
        }
        let doubt = if verdict.status == Status::RuntimeError {
            verdict.reason.clone()
        } else if verdict.status.is_undetected() && self.unconfirmed.contains_key(&switch) {
            self.unconfirmed.get(&switch).cloned()
        } else if survived && verdict.evidence.reached != Some(true) {
            Some(
                "it was reached in the baseline but not again, so its result may be remembered"
                    .into(),
            )
        } else {
            (survived && self.shared).then(|| "the test files share their modules".into())
        };
        if doubt.is_some() {
            lock(&self.whole).fallbacks.push(Fallback {
                switch,
                reason: doubt,
                so_far: Some(verdict),
            });
        } else if let Some(batch) = self.partial.as_ref().filter(|_| verdict.status.is_undetected())
        {
            let reason = Some("some tests need the plain edit".into());
            lock(batch).fallbacks.push(Fallback { switch, reason, so_far: Some(verdict) });
        } else {
            self.job.record(switch, verdict);
        }
    }

    /// What the tests that decide a verdict take by themselves: the killer, or all that reach a survivor.
    fn own_time(&self, switch: Switch, verdict: &Verdict) -> Duration {
        let reaching = self.tests_reaching(switch);
        let ms: f64 = match verdict.killed_by {
            Some(killer) => reaching.filter(|it| it.id == killer).take(1).map(|it| it.ms).sum(),
            None if verdict.status == Status::Survived => reaching.map(|it| it.ms).sum(),
            None => 0.0,
        };
        Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default()
    }

    fn recall(&self, worker: &mut Worker<'_>, switch: Switch) -> Step<Option<Verdict>> {
        let (target, suites) = (&self.job.targets[switch as usize], self.covering_suites(switch));
        let kept = self.job.journal.and_then(|journal| journal.recall_for(target, &suites));
        let Some((verdict, true)) = kept else { return Ok(kept.map(|(verdict, _)| verdict)) };
        // A new test may have left behind what makes the killer take another path.
        let Some(Cover { suite, test }) = self.place_of(verdict.killed_by, switch) else {
            return Ok(None);
        };
        let suite = &self.baseline.suites[suite as usize];
        Ok(Confirmation::new(worker, suite, switch).is_independent(test)?.then_some(verdict))
    }

    /// `None` unless the test runs, and could notice the mutant.
    fn place_of(&self, test: Option<TestId>, switch: Switch) -> Option<Cover> {
        self.baseline.coverage.infected_by(switch).iter().find_map(|cover| {
            let suite = &self.baseline.suites[cover.suite as usize];
            let at = suite.position(test?).filter(|&at| suite.tests[at as usize].runs)?;
            [at, Cover::OUTSIDE].contains(&cover.test).then_some(Cover { test: at, ..*cover })
        })
    }

    fn covering_suites(&self, switch: Switch) -> Vec<&str> {
        let by_suite = self.baseline.coverage.of(switch).chunk_by(|a, b| a.suite == b.suite);
        by_suite
            .map(|covers| self.baseline.suites[covers[0].suite as usize].name.as_str())
            .collect()
    }

    fn try_covering_suites(&self, worker: &mut Worker<'_>, switch: Switch) -> Step<Verdict> {
        let Baseline { suites, coverage, .. } = &self.baseline;
        let (covers, is_covered) = (coverage.infected_by(switch), !coverage.of(switch).is_empty());
        let mut survivor =
            Verdict::new(if is_covered { Status::Survived } else { Status::NoCoverage }, None);
        survivor.evidence.reached = Some(is_covered);
        survivor.suites = self.covering_suites(switch).into_iter().map(String::from).collect();
        let mut unclear = None;
        let mut cleared = Vec::new();
        let target = &self.job.targets[switch as usize];
        let last = self.place_of(self.job.journal.and_then(|it| it.last_killer(target)), switch);
        let last =
            last.map(|it| Try::Some { suite: it.suite, tests: vec![it.test], covering: false });
        let tries = self.killers.tries(switch, &target.file.path, covers, suites);
        for next in last.into_iter().chain(tries) {
            let (Try::Some { suite, .. } | Try::Whole { suite }) = next;
            if cleared.contains(&suite) {
                continue;
            }
            let confirmation = Confirmation::new(worker, &suites[suite as usize], switch);
            let finding = match &next {
                Try::Whole { .. } => confirmation.whole()?,
                Try::Some { tests, covering, .. } => {
                    let is_last = *covering && self.job.context.standby.is_some();
                    match confirmation.shortcut(tests, *covering && !is_last)? {
                        Some(finding) => finding,
                        None if is_last => SuiteResult::Passed { reached: Some(true), tests: None },
                        None => continue,
                    }
                }
            };
            match finding {
                SuiteResult::Passed { reached, tests } => {
                    cleared.push(suite);
                    survivor.evidence.reached = survivor.evidence.reached.min(reached);
                    *survivor.tests_completed.get_or_insert(0) += tests.unwrap_or(0);
                }
                // Another suite may still give a clear kill.
                SuiteResult::Unclear(_) => unclear = Some(finding),
                SuiteResult::Stalled(..) => return Ok(finding.into()),
                decisive => {
                    let mut verdict = Verdict::from(decisive);
                    verdict.evidence.reached = Some(true);
                    verdict.suites = vec![suites[suite as usize].name.clone()];
                    if let Some(test) =
                        verdict.killed_by.and_then(|id| suites[suite as usize].position(id))
                    {
                        self.killers.credit(switch, Cover { suite, test }, suites);
                    }
                    return Ok(verdict);
                }
            }
        }
        Ok(unclear.map_or(survivor, Verdict::from))
    }

    /// Code that runs while a suite loads is reached by all its tests.
    fn tests_reaching(&self, switch: Switch) -> impl Iterator<Item = &SuiteTest> {
        let tests = |cover: &Cover| {
            let all = &self.baseline.suites[cover.suite as usize].tests;
            all.get(cover.test as usize).map_or(&all[..], std::slice::from_ref)
        };
        let covers = self.baseline.coverage.of(switch).chunk_by(|a, b| a.suite == b.suite);
        let widest = covers.flat_map(|covers| match covers {
            [.., last] if last.test == Cover::OUTSIDE => std::slice::from_ref(last),
            _ => covers,
        });
        widest.flat_map(tests).filter(|test| test.runs)
    }

    fn covered_by(&self, switch: Switch) -> Vec<TestId> {
        let name = |cover: &Cover| {
            let suite = &self.baseline.suites[cover.suite as usize];
            suite.tests.get(cover.test as usize).map_or(suite.outside, |test| Some(test.id))
        };
        let mut tests: Vec<TestId> =
            self.baseline.coverage.of(switch).iter().filter_map(name).collect();
        tests.sort_unstable();
        tests.dedup();
        tests
    }
}
