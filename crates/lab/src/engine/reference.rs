//! The reference engine: apply one edit, run the tests in a fresh process. It defines the verdict.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use incisor_model::{Ending, Engine, Evidence, Judgement, Stage, Status, Switch};

use super::examine::Examination;
use super::health::{allow_for_failure, check_still_sound, stress};
use super::rig::{Rig, Run};
use super::suite::{Care, Suite};
use super::{Job, Verdict, each};
use crate::stop::{Step, Stop};

/// Mutants that are to be run on the same test files.
#[derive(Default)]
pub(super) struct Batch {
    /// Empty for the whole suite.
    pub files: Vec<PathBuf>,
    pub referrals: Vec<Referral>,
    /// Held back until the tests have passed: if they fail or are missing, that is the news.
    pub notice: Option<String>,
}

pub(super) struct Referral {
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
        let copy = || Ok(job.bench.copies(1)?.swap_remove(0));
        let handmade = job.targets.iter().any(|target| target.mutant.is_handmade());
        let left_out =
            if handmade { Vec::new() } else { job.runner.left_out(&copy, job.targets)? };
        let mut left_out: HashMap<Switch, String> = left_out.into_iter().collect();
        let mut batches = BTreeMap::<&[String], Vec<Referral>>::new();
        for (target, switch) in job.targets.iter().zip(0..) {
            if let Some(why) = left_out.remove(&switch) {
                job.record(switch, Verdict::new(Status::Ignored, Some(why)));
            } else {
                let referral = Referral { switch, reason: reason.map(String::from), so_far: None };
                batches.entry(target.tests()).or_default().push(referral);
            }
        }
        let from_folder = |test: &String| {
            let up: PathBuf = Path::new(job.folder).components().map(|_| "..").collect();
            Path::new(test).strip_prefix(job.folder).map_or_else(|_| up.join(test), PathBuf::from)
        };
        let batch = |(tests, referrals): (&[String], _)| Self {
            files: tests.iter().map(from_folder).collect(),
            referrals,
            notice: None,
        };
        Ok(batches.into_iter().map(batch).collect())
    }
}

pub(super) fn run(job: &Job<'_>, batch: &Batch) -> Step<()> {
    if batch.referrals.is_empty() {
        return Ok(());
    }
    let mut rigs = Rig::plain(job, job.bench.copies(batch.referrals.len())?, &batch.files);
    job.bench.clock.enter(Stage::Baseline);
    let suite = baseline(&mut rigs)?;
    batch.notice.iter().for_each(|notice| job.bench.notice(notice.clone()));
    let referrals: HashMap<Switch, &Referral> =
        batch.referrals.iter().map(|it| (it.switch, it)).collect();
    let mut switches: Vec<Switch> = referrals.keys().copied().collect();
    switches.sort_unstable();
    let began = Instant::now();
    job.judge_all(&mut rigs, &switches, |rig, switch| {
        let began = Instant::now();
        let Referral { reason, so_far, .. } = referrals[&switch];
        let found = Verdict::from(Examination::new(rig, &suite, switch).whole()?);
        let found = rig.qualify(found);
        let verdict = match so_far {
            Some(so_far)
                if found.status == Status::Survived && so_far.status == Status::Survived =>
            {
                so_far.clone()
            }
            _ => found,
        };
        let (reached, fallback) = (verdict.evidence.reached, reason.clone());
        let evidence = Evidence { engine: Engine::Reference, reached, fallback, reused: false };
        let duration = began.elapsed() + so_far.as_ref().map_or(Duration::ZERO, |it| it.duration);
        job.record(switch, Verdict { duration, evidence, suites: Vec::new(), ..verdict });
        Ok(())
    })?;
    check_still_sound(&mut rigs, &[suite], began.elapsed())?;
    job.bench.clock.enter(Stage::Copy);
    Ok(())
}

/// Checks that these test files, or all, pass as they are.
pub(super) fn check(job: &Job<'_>, files: &[PathBuf]) -> Step<()> {
    baseline(&mut Rig::plain(job, job.bench.copies(1)?, files)).map(drop)
}

/// Every worker runs the tests at once, so that any fight between them shows now.
fn baseline(rigs: &mut [Rig<'_>]) -> Step<Suite> {
    let bench = rigs[0].job.bench;
    bench.phase("Running the tests as they are");
    let mut runs = each(rigs, |rig| rig.run(rig.first_trial(""), Care::NONE))?;
    if let Some(empty) = runs.iter().find(|run| found_no_tests(run)) {
        return Err(Stop::NoTests(format!("no test ran.\n\n{}", empty.seen.output.trim_end())));
    }
    if runs.iter().all(|run| run.seen.ending == Ending::TimeLimit) {
        return Err(red(&runs[0]));
    }
    let mut suite = Suite::new("", runs[0].took);
    if runs.iter().all(Run::is_sound) && suite.runs_within(Duration::from_millis(500)) > 0 {
        runs.extend(stress(rigs, &suite, false)?.into_iter().flatten());
    }
    if !runs.iter().all(Run::is_sound) {
        // A failure can come at once, which says nothing of how long a pass takes.
        suite.slowest = bench.settings.baseline_timeout;
        suite.has_passed = runs.iter().any(Run::is_sound);
        if let Some(broken) = allow_for_failure(&mut rigs[0], &suite)? {
            return Err(red(&broken));
        }
        runs = vec![rigs[0].run(rigs[0].control(&suite), Care::FULL)?];
        suite.slowest = runs[0].took;
    }
    runs.iter().for_each(|run| suite.timed(run.took));
    Ok(suite)
}

fn found_no_tests(run: &Run) -> bool {
    let says_so = run.seen.passed == Some(0)
        && run.seen.output.to_lowercase().contains("no test files found");
    run.judgement == Judgement::Empty || says_so
}

fn red(run: &Run) -> Stop {
    let what = match &run.judgement {
        Judgement::Unbuildable(_) => "the build fails with no mutant in place".into(),
        Judgement::Stuck(why) => format!("with no mutant in place, {why}"),
        _ => "the tests fail with no mutant in place".to_owned(),
    };
    Stop::Void(format!("{what}.\n\n{}", run.seen.output.trim_end()))
}
