//! A project of one file, and whole runs of the engine on it.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use incisor_engine::{
    Clock, Division, Job, Journal, Options, Progress, RunContext, Standby, Verdict,
};
use incisor_host::{Read, Tree, lock};
use incisor_model::{
    Body, Confinement, Engine, Kind, LineIndex, Mutant, Mutation, Parts, Span, Status, TestText,
    Timings,
};
use incisor_protocol::{SourceFile, Stop, Target};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::runner::{Call, SOURCE, Script, Scripted, Test};

pub const ENGINES: [Engine; 2] = [Engine::Fast, Engine::Reference];
pub const SLACK: Duration = Duration::from_millis(20);

thread_local! {
    /// The projects are tiny, so handing work on their files to other threads would take most of the time.
    static POOL: ThreadPool = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().unwrap();
}

pub struct Stage {
    dir: tempfile::TempDir,
    pub file: SourceFile,
    /// The project's, from the root.
    pub folder: &'static str,
    pub options: Options,
    /// In place of `options`, where the project sets limits of its own.
    pub own_options: Option<Options>,
    /// As namespaces would.
    pub keeps_workers_apart: bool,
    pub keeps_journal: bool,
    /// No earlier verdict is wanted.
    pub is_fresh: bool,
    /// What the tests read outside the tree.
    pub outside: Vec<Read>,
    /// The test files that seem unable to reach the mutants.
    pub unrelated: Vec<String>,
    /// What is done to the journal after the run.
    pub closing: fn(&Journal),
}

#[derive(Debug)]
pub struct Ended {
    pub verdicts: Vec<Option<Verdict>>,
    pub stop: Option<Stop>,
    pub notices: Vec<String>,
    pub calls: Vec<Call>,
    /// The names of the tests, as `0.test test 1`.
    pub killers: Vec<Option<String>>,
    pub flaky: Vec<String>,
    pub idle: Option<Vec<String>>,
    pub covered_by: Vec<Vec<String>>,
    /// What the user is told meanwhile, a line each.
    pub progress: Vec<String>,
    pub timings: Timings,
    pub confinement: Confinement,
    /// What the runner was asked to do, as in `start`, `m0`, `plain --` and `stop`.
    pub events: Vec<String>,
    /// Of each plain run: its limit on the build, and whether the user named its files.
    pub plain_terms: Vec<(Duration, bool)>,
    /// What the listener was told, as `m0 Killed`.
    pub heard: Vec<String>,
    pub opened: HashSet<String>,
}

impl Ended {
    pub fn statuses(&self) -> Vec<Status> {
        self.verdicts.iter().map(|it| it.as_ref().map_or(Status::Pending, |it| it.status)).collect()
    }

    pub fn verdict(&self, switch: usize) -> &Verdict {
        self.verdicts[switch].as_ref().unwrap()
    }

    /// The runs with this mutant, or with none.
    pub fn calls_with(&self, mutant: Option<u32>) -> Vec<&Call> {
        self.calls.iter().filter(|call| call.mutant == mutant).collect()
    }

    /// The runs before the first with a mutant.
    pub fn baseline(&self) -> &[Call] {
        self.calls.split(|call| call.mutant.is_some()).next().unwrap()
    }

    /// The events, with each stretch of equal ones given once.
    pub fn story(&self) -> String {
        let mut events = self.events.clone();
        events.dedup();
        events.join(", ")
    }

    pub fn reused(&self) -> Vec<bool> {
        self.verdicts.iter().flatten().map(|it| it.evidence.reused).collect()
    }

    /// Whether any test ran with a mutant.
    pub fn has_tried_mutants(&self) -> bool {
        self.calls.iter().any(|call| call.mutant.is_some())
    }

    pub fn tells(&self, text: &str) -> bool {
        self.notices.iter().any(|notice| notice.contains(text))
    }
}

/// For two mutants: the first test kills the first, and the second reaches both and kills neither.
pub fn usual() -> Script {
    let killing = Test { covers: vec![0], kills: vec![0], ..Test::default() };
    Script {
        suites: vec![vec![killing, Test { covers: vec![0, 1], ..Test::default() }]],
        ..Script::default()
    }
}

/// The same, with tests that a plain run has to count.
pub fn uncounted() -> Script {
    Script { needs_a_count: true, ..usual() }
}

/// A test that reaches these mutants, and kills those.
pub fn test(covers: &[u32], kills: &[u32]) -> Test {
    Test { covers: covers.into(), kills: kills.into(), ..Test::default() }
}

/// On the fast engine, with two mutants and one worker.
pub fn fast(script: Script) -> Ended {
    Stage::new(2, 1).run(Engine::Fast, script)
}

/// Each letter of the source is a function. A test is a line `test N: ...`, and `<test N>` calls it.
fn parts(_: &str, text: &str, is_of_tests: bool) -> Option<Parts> {
    let (mut parts, mut at) = (Parts::default(), 0);
    for piece in text.split_inclusive(|it| it == '\n' || !is_of_tests) {
        let span = Span::new(at, at + piece.len() as u32);
        at = span.end;
        if !is_of_tests {
            parts.bodies.push(Body { span, openings: vec![span] });
        } else if let Some((title, _)) = piece.split_once(':') {
            parts.tests.push(TestText { span, title: (title != "test ").then(|| title.into()) });
            parts.mentions.extend(piece.split(['<', '>']).nth(1).map(String::from));
        }
    }
    Some(parts)
}

impl Stage {
    pub fn new(mutants: u32, jobs: usize) -> Self {
        POOL.with(|_| {});
        let text = "0".repeat(mutants as usize);
        let mutant = |at| {
            let span = Span::new(at, at + 1);
            let mutation = Mutation {
                span,
                replacement: "1".into(),
                operator: "Digit",
                item: String::new(),
                ignored: None,
            };
            let location = LineIndex::new(&text).location(span);
            Mutant {
                id: format!("m{at}"),
                kind: Kind::Standard,
                location,
                mutation,
                expectation: None,
            }
        };
        let mutants = (0..mutants).map(mutant).collect();
        let options = Options {
            jobs,
            timeout: SLACK,
            timeout_factor: 3.0,
            baseline_timeout: Duration::from_secs(600),
            matrix: false,
            has_build: false,
            confine: false,
            writable: Vec::new(),
            trace: false,
            timings: false,
        };
        let file = SourceFile { path: SOURCE.into(), language: "text".into(), text, mutants };
        let stage = Self {
            dir: tempfile::tempdir().unwrap(),
            file,
            options,
            folder: "",
            own_options: None,
            keeps_workers_apart: false,
            keeps_journal: false,
            is_fresh: false,
            outside: Vec::new(),
            unrelated: Vec::new(),
            closing: |_| {},
        };
        stage.write(SOURCE, &stage.file.text);
        stage
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().canonicalize().unwrap().join(name).components().collect()
    }

    /// With two workers that cannot meet.
    pub fn apart(mutants: u32) -> Self {
        Self { keeps_workers_apart: true, ..Self::new(mutants, 2) }
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn edit_body(&mut self, at: usize) {
        let next = char::from(self.file.text.as_bytes()[at].max(b'a') + 1);
        self.file.text.replace_range(at..=at, &next.to_string());
        self.write(SOURCE, &self.file.text);
    }

    pub fn run(&self, engine: Engine, script: Script) -> Ended {
        self.run_with(engine, script, None)
    }

    pub fn run_with(&self, engine: Engine, script: Script, standby: Option<&Standby<'_>>) -> Ended {
        let (root, clock) = (self.path(""), Clock::start());
        let runner = Scripted { script: Arc::new(script), root: root.clone() };
        let tree = Tree::of_folder(&root).unwrap();
        let targets: Vec<_> =
            self.file.mutants.iter().map(|mutant| Target { file: &self.file, mutant }).collect();
        let progress = Mutex::new(Vec::new());
        let tell = |event| {
            lock(&progress).push(match event {
                Progress::Phase(text) | Progress::Notice(text) | Progress::Trace(text) => text,
                Progress::Started { mutants } => format!("started {mutants}"),
                Progress::Judged { status } => format!("judged {status:?}"),
            });
        };
        let heard = Mutex::new(Vec::new());
        let listener = |target: &Target<'_>, verdict: &Verdict| {
            let mut heard = lock(&heard);
            heard.push(format!("{} {:?}", target.mutant.id, verdict.status));
            assert!(heard.len() < 10 * targets.len(), "the judging does not end");
        };
        let mut context =
            RunContext::new(&root, &self.options, &tree, &clock, &targets, &tell).unwrap();
        context.standby = standby;
        if self.keeps_workers_apart {
            context.keeps_workers_apart = |_| true;
        }
        context.unrelated.assume(self.unrelated.iter().cloned().collect());
        let journal = self
            .keeps_journal
            .then(|| {
                let files = std::slice::from_ref(&self.file);
                let division = Division { test_files: &["0.test".into()], parts };
                let now = tree.snapshot().unwrap();
                Journal::open(
                    &context,
                    &now,
                    files,
                    &division,
                    &self.options.timeout,
                    self.is_fresh,
                )
            })
            .flatten();
        let cache = journal.as_ref().map(|journal| journal.project("", &runner, &context.tests));
        cache.iter().for_each(|cache| cache.recall_flaky());
        cache.iter().for_each(|cache| cache.note_outside(self.outside.clone()));
        let attempt = |work: &dyn Fn(&Job<'_>) -> Result<(), Stop>| {
            let job = Job::new(&context, self.folder, &runner, &targets)
                .with_journal(cache.as_ref())
                .with_listener(&listener)
                .with_options(self.own_options.as_ref().unwrap_or(&self.options));
            let stop = work(&job).err();
            (job.into_verdicts(), stop)
        };
        let (mut verdicts, mut stop) = attempt(&|job| job.recall());
        if stop.is_none() && verdicts.iter().any(Option::is_none) {
            (verdicts, stop) = attempt(&|job| job.run(engine));
        }
        cache.iter().for_each(|cache| cache.close(&context, &runner));
        journal.iter().for_each(self.closing);
        let name = |test| {
            let (file, name) = context.tests.name(test);
            format!("{file} {name}")
        };
        let covering = |verdict: &Verdict| verdict.covered_by.iter().copied().map(name).collect();
        Ended {
            idle: context.tests.idle().map(|tests| tests.into_iter().map(name).collect()),
            covered_by: verdicts.iter().flatten().map(covering).collect(),
            progress: lock(&progress).clone(),
            timings: clock.timings(),
            confinement: context.confinement(),
            events: lock(&runner.script.events).clone(),
            plain_terms: lock(&runner.script.plain_terms).clone(),
            heard: lock(&heard).clone(),
            opened: lock(&context.opened).clone(),
            killers: verdicts.iter().map(|it| it.as_ref()?.killed_by.map(name)).collect(),
            flaky: context.tests.flaky().into_iter().map(name).collect(),
            notices: context.notices(),
            calls: lock(&runner.script.calls).clone(),
            verdicts,
            stop,
        }
    }
}
