//! A runner whose tests do what a script says.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use incisor_host::{Workspace, lock};
use incisor_model::{
    Clue, Ending, Failure, LoopState, Observation, Switch, TestRun, WarmRun, Watch,
};
use incisor_protocol::{
    Attempt, Capabilities, Dependencies, LeftOut, Outline, Placement, PlainRun, Runner, Session,
    Step, Target, Trial,
};

/// It has a `0` for each mutant, which that mutant turns into a `1`.
pub const SOURCE: &str = "source.txt";
/// Of runs and starts. An engine that goes on for ever then fails its test.
const MOST_EVENTS: usize = 1000;

thread_local! {
    /// Each worker has a clock of its own, which only the script moves.
    static NOW: Cell<Instant> = Cell::new(Instant::now());
}

/// Lets the present run take this much longer, without waiting.
pub fn spend(ms: u64) {
    NOW.set(NOW.get() + Duration::from_millis(ms));
}

/// For another worker to get to some point. It gives up after five seconds.
pub fn wait_until(is_done: impl Fn() -> bool) {
    let waits = (0..5_000).take_while(|_| !is_done());
    waits.for_each(|_| std::thread::sleep(Duration::from_millis(1)));
}

#[derive(Clone, Debug, Default)]
pub struct Test {
    pub covers: Vec<Switch>,
    pub uninfected: Vec<Switch>,
    pub kills: Vec<Switch>,
    /// With the first in place, it reaches the second too.
    pub detours: Vec<(Switch, Switch)>,
    /// A mutant of these leaves behind what makes the suite's later tests fail.
    pub spoils: Vec<Switch>,
    /// It fails unless the suite's first test has run before it.
    pub needs_the_first: bool,
    /// What it does to shared state without a mutant, as a watch reports it.
    pub change: Option<Option<String>>,
}

/// One run of tests, as a fault sees it.
#[derive(Clone, Debug)]
pub struct Call {
    pub mutant: Option<Switch>,
    /// How many runs there have been before it with the same mutant, or with none.
    pub repeat: usize,
    /// The mutants that its process has run before.
    pub history: Vec<Option<Switch>>,
    pub tests: Option<Vec<u32>>,
    pub is_plain: bool,
    pub is_warm: bool,
    pub has_company: bool,
    pub time_limit: Duration,
    /// Empty in a plain run, which has `files` instead.
    pub suite: String,
    pub files: Vec<PathBuf>,
    /// The root, in the worker's copy.
    pub copy: PathBuf,
    pub bail: bool,
    pub record: bool,
    pub fresh: bool,
    pub hit_limit: Option<u64>,
    pub lap_limit: Option<u64>,
    pub patience: Option<u64>,
}

type Fault = dyn Fn(&Call, &mut Observation) + Send + Sync;
/// Is told how many starts there have been before.
type Start = dyn Fn(usize, Outline) -> Attempt<Outline> + Send + Sync;

#[derive(Default)]
pub struct Script {
    pub suites: Vec<Vec<Test>>,
    /// How the tests end with these mutants, if they reach them.
    pub endings: Vec<(Switch, Ending)>,
    /// Their text proves that they never end.
    pub endless: Vec<Switch>,
    pub unplaced: Vec<Switch>,
    /// In place of `unplaced`.
    pub placement: Option<fn() -> Attempt<Placement>>,
    pub strays: Vec<Switch>,
    /// Changes what a start reports.
    pub start: Option<Box<Start>>,
    pub starts: AtomicUsize,
    /// Changes what a run has seen.
    pub fault: Option<Box<Fault>>,
    /// The run of this number and the next wait for each other, so that two workers make them.
    pub meeting: Option<usize>,
    /// It does not account for its tests, so a plain run has to count them.
    pub needs_a_count: bool,
    /// By a run of its own.
    pub counted_tests: Option<u32>,
    pub arrivals: AtomicUsize,
    pub clues: Vec<(Switch, Clue)>,
    pub capabilities: Option<Capabilities>,
    pub account: Option<&'static str>,
    /// The files that were read to prepare the tests.
    pub prepared_from: Vec<String>,
    /// Is given the root in the copy, at each start and each warming up.
    pub set_up: Option<fn(&Path)>,
    pub warm_up: Option<fn(&Path)>,
    /// All that the runner is asked to do, in order.
    pub events: Mutex<Vec<String>>,
    /// Of each plain run: its limit on the build, and whether the user named its files.
    pub plain_terms: Mutex<Vec<(Duration, bool)>>,
    /// What each test of a whole run spends, so that running fewer pays.
    pub ms_per_test: u64,
    /// It reports changes to shared state, and has a warm process.
    pub watches: bool,
    /// A suite exists only while its file does.
    pub has_files: bool,
    pub calls: Mutex<Vec<Call>>,
    pub running: AtomicUsize,
    /// The copies that were instrumented, any of which may hold a build that all share.
    pub builds: Mutex<Vec<PathBuf>>,
}

pub struct Scripted {
    pub script: Arc<Script>,
    pub root: PathBuf,
}

pub fn failure(suite: usize, test: usize, message: &str) -> Failure {
    Failure { file: format!("{suite}.test"), name: format!("test {test}"), message: message.into() }
}

impl Script {
    pub fn with(self, fault: impl Fn(&Call, &mut Observation) + Send + Sync + 'static) -> Self {
        Self { fault: Some(Box::new(fault)), ..self }
    }

    fn note(&self, event: String) {
        let mut events = lock(&self.events);
        events.push(event);
        assert!(events.len() < MOST_EVENTS || std::thread::panicking(), "the run does not end");
    }

    fn suites_in(&self, copy: &Path) -> impl Iterator<Item = usize> {
        let is_there = move |it: &usize| copy.join(format!("{it}.test")).exists();
        (0..self.suites.len()).filter(move |it| !self.has_files || is_there(it))
    }

    fn run_suite(&self, suite: usize, trial: &Trial<'_>, seen: &mut Observation) {
        let tests = &self.suites[suite];
        let has = |switches: &[Switch]| trial.mutant.is_some_and(|it| switches.contains(&it));
        let chosen = trial.tests.map_or_else(|| Vec::from_iter(0..tests.len() as u32), Vec::from);
        let unrun = |at| {
            let Failure { file, name, .. } = failure(suite, at, "");
            TestRun { file, name, ms: 50.0, ..TestRun::default() }
        };
        let mut runs: Vec<TestRun> = (0..tests.len()).map(unrun).collect();
        let (mut is_spoiled, mut watch, mut warm) = (false, Watch::default(), WarmRun::default());
        for (step, &at) in chosen.iter().enumerate() {
            let (test, run) = (&tests[at as usize], &mut runs[at as usize]);
            if trial.tests.is_none() {
                spend(self.ms_per_test);
            }
            if has(&test.covers) {
                watch.reaching.push(at);
                seen.reached = Some(true);
                let ending = self.endings.iter().find(|(switch, _)| has(&[*switch]));
                if let Some((_, ending)) = ending {
                    // Nothing counts the steps of a plain run.
                    let is_timed = trial.suite.is_empty() && *ending == Ending::HitLimit;
                    return seen.ending = if is_timed { Ending::TimeLimit } else { ending.clone() };
                }
            }
            let is_unprepared = test.needs_the_first && !chosen[..step].contains(&0);
            run.passed = !(has(&test.kills) || is_spoiled || is_unprepared);
            run.covers.clone_from(&test.covers);
            if trial.trace {
                let detours = test.detours.iter().filter(|it| has(&[it.0])).map(|it| &it.1);
                seen.ran.get_or_insert_default().extend(test.covers.iter().chain(detours));
            }
            run.uninfected.clone_from(&test.uninfected);
            is_spoiled |= has(&test.spoils);
            let change = has(&test.spoils).then(|| Some("spoiled".into())).or(test.change.clone());
            warm = WarmRun { ran: step + 1, left_traces: warm.left_traces || change.is_some() };
            watch.changes.extend(change.map(|change| (at, change)));
            if run.passed {
                *seen.passed.get_or_insert(0) += 1;
            } else {
                seen.failures.push(failure(suite, at as usize, "expected otherwise"));
                if trial.bail {
                    break;
                }
            }
        }
        seen.watch = (self.watches && trial.watch).then_some(watch);
        seen.warm = trial.warm.then_some(warm);
        seen.tests.extend(runs.into_iter().filter(|_| trial.record));
    }

    fn run(
        &self,
        trial: &Trial<'_>,
        history: Vec<Option<Switch>>,
        files: &[PathBuf],
        copy: &Path,
    ) -> Observation {
        let (is_plain, fresh) = (trial.suite.is_empty(), history.is_empty());
        let others = self.running.fetch_add(1, Ordering::SeqCst);
        let arrival = self.arrivals.fetch_add(1, Ordering::SeqCst);
        if self.meeting == Some(arrival) {
            wait_until(|| self.arrivals.load(Ordering::SeqCst) > arrival + 1);
        }
        let mutant = trial.mutant.map_or("--".into(), |it| format!("m{it}"));
        self.note(if is_plain { format!("plain {mutant}") } else { mutant });
        spend(1);
        let has_company = others + self.running.fetch_sub(1, Ordering::SeqCst) > 1
            || self.meeting == Some(arrival);
        let mut seen =
            Observation { passed: Some(0), reached: Some(false), fresh, ..Observation::default() };
        let is_chosen = |name: String| match files {
            [] => is_plain || trial.suite == name,
            _ => files.iter().any(|file| file.ends_with(&name)),
        };
        for suite in self.suites_in(copy).filter(|it| is_chosen(format!("{it}.test"))) {
            if seen.ending == Ending::Finished && (seen.failures.is_empty() || !trial.bail) {
                self.run_suite(suite, trial, &mut seen);
            }
        }
        let repeat = lock(&self.calls).iter().filter(|call| call.mutant == trial.mutant).count();
        let Trial {
            mutant,
            time_limit,
            warm: is_warm,
            bail,
            record,
            fresh,
            hit_limit,
            lap_limit,
            ..
        } = *trial;
        let tests = trial.tests.map(Vec::from);
        let call = Call {
            mutant,
            repeat,
            history,
            tests,
            is_plain,
            is_warm,
            has_company,
            time_limit,
            suite: trial.suite.into(),
            files: files.into(),
            copy: copy.into(),
            bail,
            record,
            fresh,
            hit_limit,
            lap_limit,
            patience: trial.patience,
        };
        self.fault.iter().for_each(|fault| fault(&call, &mut seen));
        lock(&self.calls).push(call);
        seen
    }
}

impl Runner for Scripted {
    fn capabilities(&self) -> Capabilities {
        self.script.capabilities.unwrap_or(Capabilities::INTERPRETED)
    }

    fn account(&self) -> Option<String> {
        self.script.account.map(String::from)
    }

    fn prepared_from(&self) -> Option<Vec<String>> {
        Some(self.script.prepared_from.clone())
    }

    fn narrow(&self, _: &Workspace, files: &[PathBuf]) -> Step<()> {
        let files = Vec::from_iter(files.iter().map(|it| it.strip_prefix(&self.root).unwrap()));
        self.script.note(format!("narrow to {files:?}"));
        Ok(())
    }

    fn pause(&self, time: Duration) {
        self.script.note(format!("pause {time:?}"));
    }

    fn dependencies(&self) -> Dependencies {
        Dependencies { tools: Vec::new(), always_read: vec![".helper".into()] }
    }

    fn test_command(&self) -> Vec<String> {
        vec!["scripted".into()]
    }

    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        let source = std::fs::read_to_string(copy.on_disk(&self.root.join(SOURCE))).unwrap();
        lock(&self.script.plain_terms).push((run.build_limit, run.are_named));
        let trial = Trial {
            mutant: source.find('1').map(|at| at as Switch),
            bail: run.bail,
            fresh: true,
            time_limit: run.time_limit,
            ..Trial::default()
        };
        let seen = self.script.run(&trial, Vec::new(), run.files, &copy.on_disk(&self.root));
        Ok(Observation { reached: None, ..seen })
    }

    fn instrument(&self, copies: &mut [Workspace], _: &[Target<'_>]) -> Step<Attempt<Placement>> {
        *lock(&self.script.builds) = copies.iter().map(|it| it.private_dir().into()).collect();
        if let Some(placement) = self.script.placement {
            return Ok(placement());
        }
        let unplaced = self.script.unplaced.iter().map(|&it| (it, "no place".into())).collect();
        Ok(Ok(Placement { unplaced, clues: self.script.clues.clone(), ..Placement::default() }))
    }

    fn left_out(&self, _: &dyn Fn() -> Step<Workspace>, _: &[Target<'_>]) -> Step<Vec<LeftOut>> {
        let placement = self.script.placement.and_then(|placement| placement().ok());
        Ok(placement.unwrap_or_default().ignored)
    }

    fn endless_loop(&self, target: &Target<'_>, loops: &[LoopState]) -> Option<&'static str> {
        let is_proven = self.script.endless.contains(&target.mutant.mutation.span.start);
        (is_proven || !loops.is_empty()).then_some("no way out")
    }

    fn limit_on_a_test(&self) -> Duration {
        Duration::from_secs(5)
    }

    fn counted_tests(&self) -> Option<u32> {
        self.script.counted_tests
    }

    fn now(&self) -> Instant {
        NOW.get()
    }

    fn strays(&self, _: &Workspace) -> Vec<Switch> {
        self.script.strays.clone()
    }

    fn start(&self, copy: &Workspace) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        let on_disk = copy.on_disk(&self.root);
        self.script.note("start".into());
        self.script.set_up.inspect(|set_up| set_up(&on_disk));
        let suites = self.script.suites_in(&on_disk).map(|suite| format!("{suite}.test")).collect();
        let process = Process {
            script: Arc::clone(&self.script),
            root: copy.locate(&self.root),
            on_disk,
            history: Vec::new(),
            is_alive: true,
        };
        let outline =
            Outline { suites, is_accounted_for: !self.script.needs_a_count, ..Outline::default() };
        let outline = match &self.script.start {
            Some(start) => start(self.script.starts.fetch_add(1, Ordering::SeqCst), outline),
            None => Ok(outline),
        };
        Ok(outline.map(|outline| (Box::new(process) as Box<dyn Session>, outline)))
    }
}

struct Process {
    script: Arc<Script>,
    /// In its copy.
    root: PathBuf,
    on_disk: PathBuf,
    history: Vec<Option<Switch>>,
    is_alive: bool,
}

impl Drop for Process {
    fn drop(&mut self) {
        self.script.note("stop".into());
    }
}

impl Session for Process {
    fn warm_up(&mut self, suite: &str, _: Duration) {
        self.script.note(format!("warm up {suite}"));
        self.script.warm_up.inspect(|warm_up| warm_up(&self.on_disk));
    }

    fn run(&mut self, trial: &Trial<'_>) -> Step<Observation> {
        assert!(self.is_alive, "a trial went to a process that had ended");
        assert!(!trial.fresh || self.history.is_empty(), "a fresh trial went to a used process");
        assert!(lock(&self.script.builds).iter().all(|it| it.exists()), "a shared build is gone");
        let mut seen = self.script.run(trial, self.history.clone(), &[], &self.on_disk);
        for module in &mut seen.modules {
            *module = self.root.join(&module).display().to_string();
        }
        self.history.push(trial.mutant);
        self.is_alive = matches!(seen.ending, Ending::Finished | Ending::HitLimit);
        Ok(seen)
    }

    fn is_usable(&self) -> bool {
        self.is_alive
    }

    fn can_be_fresh(&self) -> bool {
        self.history.is_empty()
    }
}
