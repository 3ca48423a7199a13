//! The reference engine: apply one edit, run the tests in a fresh process. It defines the verdict.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use incisor_host::each;
use incisor_model::{Ending, Engine, Evidence, Judgement, Stage, Status, Switch};
use incisor_protocol::{Step, Stop};

use crate::confirm::Confirmation;
use crate::health::allow_for_failure;
use crate::repeats::stress;
use crate::suite::{Care, Suite};
use crate::verdict::Stall;
use crate::worker::{Run, Worker};
use crate::{Job, Verdict};

/// So many mutants that hang without using a core can wait out their limits side by side.
const WAITS_FOR_A_WORKER: usize = 4;

/// Mutants that are to be run on the same test files.
#[derive(Default)]
pub(crate) struct Batch {
    /// Empty for the whole suite.
    pub files: Vec<PathBuf>,
    pub fallbacks: Vec<Fallback>,
    /// Held back until the tests have passed: if they fail or are missing, that is the news.
    pub notice: Option<String>,
}

pub(crate) struct Fallback {
    pub switch: Switch,
    /// Why the fast engine passed it on.
    pub reason: Option<String>,
    /// The fast engine's verdict, which stands if these tests pass too.
    pub so_far: Option<Verdict>,
}

impl Batch {
    /// All mutants, in one batch for each list of test files that they name. Generated ones that
    /// the build leaves out are ignored.
    pub fn of_all(job: &Job<'_>, reason: Option<&str>) -> Step<Vec<Self>> {
        let copy = || Ok(job.context.copies(1)?.swap_remove(0));
        let handmade = job.targets.iter().any(|target| target.mutant.is_handmade());
        let left_out =
            if handmade { Vec::new() } else { job.runner.left_out(&copy, job.targets)? };
        let mut left_out: HashMap<_, _> = left_out.into_iter().map(|it| (it.switch, it)).collect();
        let mut batches = BTreeMap::<&[String], Vec<Fallback>>::new();
        for (target, switch) in job.targets.iter().zip(0..) {
            if let Some(left_out) = left_out.remove(&switch) {
                job.record(switch, left_out.into());
            } else {
                let fallback = Fallback { switch, reason: reason.map(String::from), so_far: None };
                batches.entry(target.tests()).or_default().push(fallback);
            }
        }
        let batch = |(tests, fallbacks): (&[String], _)| Self {
            files: from_folder(job, tests),
            fallbacks,
            notice: None,
        };
        Ok(batches.into_iter().map(batch).collect())
    }
}

/// Test files, which are named from the root, as the project's runner would name them.
pub(crate) fn from_folder(job: &Job<'_>, tests: &[String]) -> Vec<PathBuf> {
    let up: PathBuf = Path::new(job.folder).components().map(|_| "..").collect();
    let inside = |test: &String| {
        Path::new(test).strip_prefix(job.folder).map_or_else(|_| up.join(test), PathBuf::from)
    };
    tests.iter().map(inside).collect()
}

/// What tests did that have passed in a plain run.
#[derive(Clone, Copy)]
pub(crate) struct PlainBaseline {
    count: Option<u32>,
    /// `None` if they also failed at times.
    slowest: Option<Duration>,
}

pub(crate) fn run(job: &Job<'_>, batch: &Batch) -> Step<()> {
    let all = Vec::from_iter(&batch.fallbacks);
    let is_waiting =
        |it: &&Fallback| it.so_far.as_ref().is_some_and(|it| it.stall == Some(Stall::Waiting));
    let (waiting, others): (Vec<_>, Vec<_>) = all.iter().copied().partition(is_waiting);
    let workers = job.context.workers();
    if workers == 1 || waiting.len() <= workers || !can_share_a_baseline(job) {
        return judge(job, batch, &all, workers);
    }
    check(job, &batch.files)?;
    judge(job, batch, &waiting, workers * WAITS_FOR_A_WORKER)?;
    judge(job, batch, &others, workers)
}

/// Otherwise each worker's first run has to show a fight, or to fill its build folder.
fn can_share_a_baseline(job: &Job<'_>) -> bool {
    let builds = job.runner.capabilities().needs_build || job.options.has_build;
    !builds && !job.may_fight(job.context.workers())
}

fn judge(job: &Job<'_>, batch: &Batch, fallbacks: &[&Fallback], workers: usize) -> Step<()> {
    if fallbacks.is_empty() {
        return Ok(());
    }
    job.context.clock.enter(Stage::Copy);
    let copies = job.context.copies_numbered(0..workers.min(fallbacks.len()))?;
    let mut workers = Worker::plain(job, copies, &batch.files);
    job.context.clock.enter(Stage::Baseline);
    let known = job.context.plain_baseline(job, &batch.files).filter(|_| can_share_a_baseline(job));
    let suite = match known {
        Some(PlainBaseline { count, slowest: Some(took) }) => {
            let mut suite = Suite::new("", took);
            (suite.count, suite.has_passed) = (count, true);
            suite
        }
        _ => run_unmutated(&mut workers, &batch.files)?,
    };
    job.runner.account().into_iter().for_each(|line| job.context.notice(line));
    batch.notice.iter().for_each(|notice| job.context.notice(notice.clone()));
    let fallbacks: HashMap<Switch, &Fallback> =
        fallbacks.iter().map(|&it| (it.switch, it)).collect();
    let mut switches: Vec<Switch> = fallbacks.keys().copied().collect();
    switches.sort_unstable();
    job.judge_all(&mut workers, &switches, |worker, switch| {
        let began = Instant::now();
        let Fallback { reason, so_far, .. } = fallbacks[&switch];
        let mut confirmation = Confirmation::new(worker, &suite, switch);
        if so_far.as_ref().is_some_and(|it| it.stall.is_some()) {
            confirmation = confirmation.after_a_stall();
        }
        let mut found = Verdict::from(confirmation.whole()?);
        found.covered_by.extend(so_far.iter().flat_map(|it| &it.covered_by));
        let found = worker.qualify(found);
        let verdict = match so_far {
            Some(so_far)
                if found.status == Status::Survived && so_far.status == Status::Survived =>
            {
                so_far.clone()
            }
            _ => found,
        };
        let (engine, fallback) = (Engine::Reference, reason.clone());
        let evidence = Evidence { engine, fallback, reused: false, ..verdict.evidence.clone() };
        let duration = began.elapsed() + so_far.as_ref().map_or(Duration::ZERO, |it| it.duration);
        job.record(switch, Verdict { duration, evidence, suites: Vec::new(), ..verdict });
        Ok(())
    })?;
    job.context.clock.enter(Stage::Copy);
    Ok(())
}

/// Checks that these test files, or all, pass as they are. Returns how many tests they have.
pub(crate) fn check(job: &Job<'_>, files: &[PathBuf]) -> Step<Option<u32>> {
    if let Some(known) = job.context.plain_baseline(job, files) {
        return Ok(known.count);
    }
    let stage = job.context.clock.enter(Stage::Baseline);
    let suite = run_unmutated(&mut Worker::plain(job, job.context.copies(1)?, files), files)?;
    job.context.clock.enter(stage);
    Ok(suite.count)
}

/// One plain run of all tests, in the place of an idle worker. A failure is left for [`check`].
pub(crate) fn try_once(job: &Job<'_>, number: usize) -> Step<()> {
    if job.context.plain_baseline(job, &[]).is_none() {
        let copies = job.context.copies_numbered(number..number + 1)?;
        let worker = &mut Worker::plain(job, copies, &[])[0];
        let run = worker.run(worker.first_trial(""), Care::NONE)?;
        if run.judgement == Judgement::Passed {
            note(job, &[], PlainBaseline { count: run.count(), slowest: Some(run.took) });
        }
    }
    Ok(())
}

fn note(job: &Job<'_>, files: &[PathBuf], seen: PlainBaseline) {
    job.context.note_plain_baseline(job, files, seen);
    let name = (!files.is_empty()).then(|| format!("{files:?}"));
    job.journal.inspect(|journal| journal.note_count(name.as_deref(), seen.count));
}

/// Every worker runs the tests at once, so that any fight between them shows now.
fn run_unmutated(workers: &mut [Worker<'_>], files: &[PathBuf]) -> Step<Suite> {
    let job = workers[0].job;
    job.context.phase("Running the tests as they are");
    let mut runs = each(workers, |worker| worker.run(worker.first_trial(""), Care::NONE))?;
    if let Some(empty) = runs.iter().find(|run| found_no_tests(run)) {
        return Err(Stop::NoTests(format!("no test ran.{}", transcript(job, empty))));
    }
    if runs.iter().all(|run| run.seen.ending == Ending::TimeLimit) {
        return Err(red(job, &runs[0]));
    }
    let mut suite = Suite::new("", runs[0].took);
    if runs.iter().all(Run::is_sound) && suite.runs_within(Duration::from_millis(500)) > 0 {
        runs.extend(stress(workers, &suite, None, false)?);
    }
    let has_never_failed = runs.iter().all(Run::has_no_fault);
    if !runs.iter().all(Run::is_sound) {
        // A failure can come at once, which says nothing of how long a pass takes.
        suite.slowest = job.options.baseline_timeout;
        suite.has_passed = runs.iter().any(Run::is_sound);
        if let Some(broken) = allow_for_failure(&mut workers[0], &suite)? {
            return Err(red(job, &broken));
        }
        runs = vec![workers[0].run(workers[0].control(&suite), Care::FULL)?];
        suite.slowest = runs[0].took;
    }
    runs.iter().for_each(|run| suite.timed(run.took));
    suite.count = runs[0].count();
    suite.note_steady(None);
    let slowest = has_never_failed.then_some(suite.slowest);
    note(job, files, PlainBaseline { count: suite.count, slowest });
    Ok(suite)
}

fn found_no_tests(run: &Run) -> bool {
    let says_so = run.seen.passed == Some(0)
        && run.seen.output.to_lowercase().contains("no test files found");
    run.judgement == Judgement::Empty || says_so
}

fn red(job: &Job<'_>, run: &Run) -> Stop {
    let failures = run.seen.failures.iter().filter(|_| run.seen.ending == Ending::Finished);
    job.context.unrelated.note_red(failures.map(|it| job.path_of(&it.file)).collect());
    let what = match &run.judgement {
        Judgement::Unbuildable(_) => "the build fails with no mutant in place".into(),
        Judgement::Stuck(why) | Judgement::CutShort(why) => {
            format!("with no mutant in place, {why}")
        }
        _ => "the tests fail with no mutant in place".to_owned(),
    };
    Stop::Void(format!("{what}.{}", transcript(job, run)))
}

/// The command, as it can be pasted into a shell, and what it printed.
fn transcript(job: &Job<'_>, run: &Run) -> String {
    let words = job.runner.test_command();
    let command = shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str));
    format!("\n\n$ {}\n{}", command.unwrap_or_default(), run.seen.output.trim_end())
}
