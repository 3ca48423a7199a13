//! A project of one file, and whole runs of the engine on it.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use incisor_engine::{Clock, Job, Journal, Options, RunContext, Verdict};
use incisor_host::{Tree, lock};
use incisor_model::{Engine, Kind, LineIndex, Mutant, Mutation, Span, Status};
use incisor_protocol::{SourceFile, Stop, Target};

use crate::runner::{Call, SOURCE, Script, Scripted, Test};

pub const ENGINES: [Engine; 2] = [Engine::Fast, Engine::Reference];

pub struct Stage {
    dir: tempfile::TempDir,
    file: SourceFile,
    pub options: Options,
    pub keeps_journal: bool,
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
}

impl Ended {
    pub fn statuses(&self) -> Vec<Status> {
        self.verdicts.iter().map(|it| it.as_ref().map_or(Status::Pending, |it| it.status)).collect()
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

impl Stage {
    pub fn new(mutants: u32, jobs: usize) -> Self {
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
            timeout: Duration::from_secs(6),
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
        let stage = Self { dir: tempfile::tempdir().unwrap(), file, options, keeps_journal: false };
        stage.write(SOURCE, &stage.file.text);
        stage
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().canonicalize().unwrap().join(name).components().collect()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn run(&self, engine: Engine, script: Script) -> Ended {
        let (root, clock) = (self.path(""), Clock::start());
        let runner = Scripted { script: Arc::new(script), root: root.clone() };
        let tree = Tree::containing(&root, &[]).unwrap();
        let targets: Vec<_> =
            self.file.mutants.iter().map(|mutant| Target { file: &self.file, mutant }).collect();
        let context =
            RunContext::new(&root, &self.options, &tree, &clock, &targets, &drop).unwrap();
        let journal = self.keeps_journal.then(|| {
            let files = std::slice::from_ref(&self.file);
            Journal::open(&context, &tree.snapshot().unwrap(), files, &self.options.timeout, false)
                .unwrap()
        });
        let cache = journal.as_ref().map(|journal| journal.project("", &runner, &context.tests));
        let recall = |target| cache.as_ref().and_then(|cache| cache.recall(target));
        let (verdicts, stop) = match targets.iter().map(recall).collect::<Option<Vec<_>>>() {
            Some(recalled) => (recalled.into_iter().map(Some).collect(), None),
            None => {
                let job = Job::new(&context, "", &runner, &targets).with_journal(cache.as_ref());
                let stop = job.run(engine).err();
                (job.into_verdicts(), stop)
            }
        };
        let name = |test| {
            let (file, name) = context.tests.name(test);
            format!("{file} {name}")
        };
        Ended {
            killers: verdicts.iter().map(|it| it.as_ref()?.killed_by.map(name)).collect(),
            flaky: context.tests.flaky().into_iter().map(name).collect(),
            notices: context.notices(),
            calls: lock(&runner.script.calls).clone(),
            verdicts,
            stop,
        }
    }
}
