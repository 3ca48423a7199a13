//! The fast engine: all mutants behind switches in warm workers. It must agree with the reference
//! engine, so it hands over every mutant that it cannot judge for certain.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use incisor_model::{Stage, Status, Switch, TestId};

use super::coverage::Cover;
use super::examine::{Examination, Finding};
use super::health::check_still_sound;
use super::matrix::Matrix;
use super::order::{Killers, Try};
use super::reference::{self, Batch, Referral};
use super::rig::Rig;
use super::suite::SuiteTest;
use super::survey::Survey;
use super::{Job, Verdict, each, lock};
use crate::runner::spool::Spool;
use crate::runner::{Attempt, Outline};
use crate::stop::{Step, Stop};

/// Returns what is left for the reference engine.
pub(super) fn run(job: &Job<'_>) -> Step<Vec<Batch>> {
    match attempt(job)? {
        Ok(batches) => Ok(batches),
        Err(reason) => {
            let mut batches = Batch::of_all(job, Some(&reason))?;
            let notice =
                format!("Using the reference engine, as the fast one cannot serve here: {reason}.");
            batches.iter_mut().for_each(|batch| batch.notice = Some(notice.clone()));
            Ok(batches)
        }
    }
}

fn attempt(job: &Job<'_>) -> Step<Attempt<Vec<Batch>>> {
    job.bench.phase("Copying and instrumenting");
    let mut copies = job.bench.copies(job.targets.len())?;
    job.bench.clock.enter(Stage::Instrument);
    let began = Instant::now();
    let placement = match job.runner.instrument(&mut copies, job.targets)? {
        Ok(placement) => placement,
        Err(reason) => return Ok(Err(reason)),
    };
    job.bench.phase("Running the tests, and recording coverage");
    job.bench.clock.enter(Stage::Baseline);
    let mut rigs = Rig::switched(job, copies);
    let outline = match start(&mut rigs)? {
        Ok(outline) => outline,
        Err(reason) => return Ok(Err(reason)),
    };
    let firsts = Survey::run_once(&mut rigs, &outline.suites)?;
    let set_up = began.elapsed();
    job.bench.clock.enter(Stage::Controls);
    let survey = Survey::take(&mut rigs, &outline.suites, firsts)?;
    if survey.passed == 0 {
        return Ok(Err("no test passes on the instrumented code".into()));
    }
    let plain_files = if survey.opaque.is_empty() {
        None
    } else {
        rigs.iter_mut().for_each(Rig::rest);
        Some(files_for_plain_runs(job, &survey)?)
    };

    let mut unswitched: HashMap<Switch, String> = placement.unplaced.into_iter().collect();
    let strays = rigs.iter().flat_map(|rig| Spool::strays(rig.copy()));
    unswitched.extend(
        strays.map(|switch| (switch, "it runs in the build, the config or a global set-up".into())),
    );
    let mut settled = HashSet::new();
    for (switch, message) in placement.unbuildable {
        job.record(switch, Verdict::new(Status::CompileError, Some(message)));
        settled.insert(switch);
    }
    for (switch, reason) in placement.ignored {
        job.record(switch, Verdict::new(Status::Ignored, Some(reason)));
        settled.insert(switch);
    }
    let (switched, referred): (Vec<Switch>, Vec<Switch>) = (0..job.targets.len() as Switch)
        .filter(|switch| !settled.contains(switch))
        .partition(|switch| !unswitched.contains_key(switch));
    let mut unconfirmed: HashMap<Switch, String> = placement.unconfirmed.into_iter().collect();
    if let Some(reason) = outline.incomplete {
        job.bench.notice(format!("Each unnoticed mutant gets a plain run too, as {reason}."));
        unconfirmed.extend(switched.iter().map(|&switch| (switch, reason.clone())));
    }
    let refer = |switch| Referral { switch, reason: unswitched.remove(&switch), so_far: None };
    let engine = Fast {
        job,
        killers: Killers::new(job.targets.len()),
        matrix: job.bench.settings.matrix.then(Matrix::default),
        shared: outline.shared,
        workers: rigs.len() as u32,
        unconfirmed,
        whole: Mutex::new(Batch {
            referrals: referred.into_iter().map(refer).collect(),
            ..Batch::default()
        }),
        partial: plain_files.map(|files| Mutex::new(Batch { files, ..Batch::default() })),
        survey,
    };
    if engine.partial.is_none()
        && switched.iter().all(|&switch| engine.survey.coverage.of(switch).is_empty())
    {
        job.bench.notice("No test reaches any mutant. If the tests load built output, set `build` in incisor.toml.".into());
    }
    job.bench.clock.needed(set_up);
    let began = Instant::now();
    job.judge_all(&mut rigs, &switched, |rig, switch| engine.judge(rig, switch))?;
    check_still_sound(&mut rigs, &engine.survey.suites, began.elapsed())?;
    if let Some(matrix) = &engine.matrix {
        job.bench.tests.add_idle(matrix.idle());
    }
    job.bench.clock.enter(Stage::Copy);
    // Ending a runner and removing its copy takes a while, so all do it at once.
    std::thread::scope(|scope| rigs.into_iter().for_each(|rig| drop(scope.spawn(|| drop(rig)))));
    let batches = [Some(engine.whole), engine.partial].into_iter().flatten();
    Ok(Ok(batches.map(|batch| std::mem::take(&mut *lock(&batch))).collect()))
}

/// Keeps the workers that start. The others may have lost a race for a port in a global set-up.
fn start(rigs: &mut Vec<Rig<'_>>) -> Step<Attempt<Outline>> {
    let bench = rigs[0].job.bench;
    let mut outlines = each(rigs, Rig::start)?;
    let Some(first) = outlines.iter().position(Result::is_ok) else {
        return Ok(outlines.swap_remove(0));
    };
    if let Some(Err(reason)) = outlines.iter().find(|outline| outline.is_err()) {
        bench.notice(format!("Using fewer workers, as for some {reason}."));
    }
    rigs.retain(|rig| outlines[rig.number].is_ok());
    let outline = outlines.swap_remove(first);
    if outline.as_ref().is_ok_and(|outline| outline.serial) && rigs.len() > 1 {
        bench.notice("Using one worker, as the project runs its test files one at a time.".into());
        // A teardown could take away what the remaining worker needs, so that one starts anew.
        rigs.iter_mut().for_each(Rig::rest);
        rigs.truncate(1);
    }
    Ok(outline)
}

/// The test files that fail when instrumented, if they pass on their own; or else all, as an empty list.
fn files_for_plain_runs(job: &Job<'_>, survey: &Survey) -> Step<Vec<PathBuf>> {
    let files = survey
        .opaque
        .iter()
        .map(|(_, file)| file.clone().filter(|file| !file.as_os_str().is_empty()));
    let mut files: Vec<PathBuf> = files.collect::<Option<_>>().unwrap_or_default();
    match reference::check(job, &files) {
        Err(Stop::Void(_) | Stop::NoTests(_)) if !files.is_empty() => {
            files.clear();
            reference::check(job, &files)?;
        }
        checked => checked?,
    }
    let names: Vec<&str> = survey.opaque.iter().map(|(name, _)| name.as_str()).collect();
    job.bench.notice(format!(
        "These tests read the source or fail when it is instrumented, so they get a plain run for each mutant that the others miss: {}.",
        names.join(", ")
    ));
    Ok(files)
}

struct Fast<'a> {
    job: &'a Job<'a>,
    survey: Survey,
    killers: Killers,
    matrix: Option<Matrix>,
    shared: bool,
    workers: u32,
    unconfirmed: HashMap<Switch, String>,
    /// For plain runs of all tests.
    whole: Mutex<Batch>,
    /// For plain runs of the tests that fail when instrumented, if there are any.
    partial: Option<Mutex<Batch>>,
}

impl Fast<'_> {
    fn judge(&self, rig: &mut Rig<'_>, switch: Switch) -> Step<()> {
        let began = Instant::now();
        let covered_by = self.covered_by(switch);
        let found = self.recall(switch).map_or_else(|| self.try_covering_suites(rig, switch), Ok);
        let mut verdict = Verdict { covered_by, ..found? };
        let reaching = || self.tests_reaching(switch).map(|test| test.id).collect::<Vec<_>>();
        match &self.matrix {
            Some(matrix) if verdict.status.is_detected() => {
                verdict.other_killers = matrix.fill(rig, &self.survey, switch)?;
                verdict.other_killers.retain(|&test| Some(test) != verdict.killed_by);
            }
            Some(matrix) if verdict.status == Status::Survived => matrix.passed(&reaching()),
            Some(matrix) => matrix.excuse(&reaching()),
            None => {}
        }
        verdict.duration += began.elapsed();
        if self.job.bench.settings.timings && !verdict.evidence.reused {
            self.job.bench.clock.needed(self.own_time(switch, &verdict) / self.workers);
        }
        let survived = verdict.status == Status::Survived;
        let doubt = if verdict.status == Status::RuntimeError {
            verdict.reason.clone()
        } else if verdict.status.is_undetected() && self.unconfirmed.contains_key(&switch) {
            self.unconfirmed.get(&switch).cloned()
        } else if survived && verdict.evidence.reached != Some(true) {
            Some("it was reached in the baseline, but not again".into())
        } else if survived && self.survey.remembered.contains(&switch) {
            Some("its result is remembered between trials".into())
        } else {
            (survived && self.shared).then(|| "the test files share their modules".into())
        };
        if doubt.is_some() {
            lock(&self.whole).referrals.push(Referral {
                switch,
                reason: doubt,
                so_far: Some(verdict),
            });
        } else if let Some(batch) = self.partial.as_ref().filter(|_| verdict.status.is_undetected())
        {
            let reason = Some("some tests need the plain edit".into());
            lock(batch).referrals.push(Referral { switch, reason, so_far: Some(verdict) });
        } else {
            self.job.record(switch, verdict);
        }
        Ok(())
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

    fn recall(&self, switch: Switch) -> Option<Verdict> {
        let target = &self.job.targets[switch as usize];
        self.job.journal?.recall_for(target, &self.covering_suites(switch))
    }

    fn covering_suites(&self, switch: Switch) -> Vec<&str> {
        let by_suite = self.survey.coverage.of(switch).chunk_by(|a, b| a.suite == b.suite);
        by_suite.map(|covers| self.survey.suites[covers[0].suite as usize].name.as_str()).collect()
    }

    fn try_covering_suites(&self, rig: &mut Rig<'_>, switch: Switch) -> Step<Verdict> {
        let Survey { suites, coverage, .. } = &self.survey;
        let covers = coverage.of(switch);
        let mut survivor = Verdict::new(
            if covers.is_empty() { Status::NoCoverage } else { Status::Survived },
            None,
        );
        survivor.evidence.reached = Some(false);
        survivor.suites = self.covering_suites(switch).into_iter().map(String::from).collect();
        let mut unclear = None;
        let mut cleared = Vec::new();
        let source = &self.job.targets[switch as usize].file.path;
        for next in self.killers.tries(switch, source, covers, suites) {
            let (Try::Some { suite, .. } | Try::Whole { suite }) = next;
            if cleared.contains(&suite) {
                continue;
            }
            let examination = Examination::new(rig, &suites[suite as usize], switch);
            let finding = match &next {
                Try::Whole { .. } => examination.whole()?,
                Try::Some { tests, covering, .. } => match examination.shortcut(tests)? {
                    Some(Finding::Passed { contained, .. }) if !(*covering && contained) => {
                        continue;
                    }
                    Some(finding) => finding,
                    None => continue,
                },
            };
            match finding {
                Finding::Passed { reached, tests, .. } => {
                    cleared.push(suite);
                    survivor.evidence.reached = survivor.evidence.reached.max(reached);
                    *survivor.tests_completed.get_or_insert(0) += tests.unwrap_or(0);
                }
                // Another suite may still give a clear kill.
                Finding::Unclear(_) => unclear = Some(finding),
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
            let all = &self.survey.suites[cover.suite as usize].tests;
            all.get(cover.test as usize).map_or(&all[..], std::slice::from_ref)
        };
        let covers = self.survey.coverage.of(switch).chunk_by(|a, b| a.suite == b.suite);
        let widest = covers.flat_map(|covers| match covers {
            [.., last] if last.test == Cover::OUTSIDE => std::slice::from_ref(last),
            _ => covers,
        });
        widest.flat_map(tests).filter(|test| test.runs)
    }

    fn covered_by(&self, switch: Switch) -> Vec<TestId> {
        let name = |cover: &Cover| {
            let suite = &self.survey.suites[cover.suite as usize];
            suite.tests.get(cover.test as usize).map_or(suite.outside, |test| Some(test.id))
        };
        let mut tests: Vec<TestId> =
            self.survey.coverage.of(switch).iter().filter_map(name).collect();
        tests.sort_unstable();
        tests.dedup();
        tests
    }
}
