//! What a run of `incisor mutate` gave, and checks on it that show its trace when they fail.

use std::collections::BTreeMap;
use std::process::Output;

use incisor_model::{Engine, MutantResult, Report, Status};

pub struct Verdicts {
    pub exit_code: Option<i32>,
    pub report: Report,
    pub trace: String,
}

impl From<Output> for Verdicts {
    fn from(output: Output) -> Self {
        let trace = String::from_utf8_lossy(&output.stderr).into_owned();
        let report = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{trace}"));
        Self { exit_code: output.status.code(), report, trace }
    }
}

impl Verdicts {
    /// As `path:line`, once per mutant.
    pub fn places(&self, wanted: impl Fn(&MutantResult) -> bool) -> Vec<String> {
        let mutants = self.report.mutants().filter(|(_, mutant)| wanted(mutant));
        mutants.map(|(path, mutant)| format!("{path}:{}", mutant.location.start.line)).collect()
    }

    /// Every mutant has a verdict, and the same one. Only the fast engine can tell that code never
    /// ran, and only it can stop a loop before the loop fails by itself.
    #[track_caller]
    pub fn agrees_with(&self, reference: &Self) -> &Self {
        assert_eq!(self.classes(), reference.classes(), "\n{}\n{}", self.trace, reference.trace);
        self
    }

    /// Every mutant has a verdict.
    #[track_caller]
    pub fn is_whole(&self) -> &Self {
        self.classes();
        self
    }

    #[track_caller]
    pub fn misses(&self, places: &[&str]) -> &Self {
        assert_eq!(self.places(|mutant| mutant.status.is_undetected()), places, "\n{}", self.trace);
        self
    }

    /// Agreement proves nothing about the mutants that the fast engine handed over.
    #[track_caller]
    pub fn hands_over(&self, count: usize) -> &Self {
        let plain = |mutant: &MutantResult| {
            mutant.evidence.as_ref().is_some_and(|it| it.engine == Engine::Reference)
        };
        assert_eq!(self.places(plain).len(), count, "{:?}\n{}", self.places(plain), self.trace);
        self
    }

    #[track_caller]
    pub fn notices(&self, texts: &[&str]) -> &Self {
        let notices = &self.report.incisor.notices;
        let matches = notices.len() == texts.len()
            && notices.iter().zip(texts).all(|(notice, text)| notice.contains(text));
        assert!(matches, "wanted {texts:?}, got {notices:?}\n{}", self.trace);
        self
    }

    #[track_caller]
    pub fn is_void(&self, reason: &str) -> &Self {
        let void = self.report.incisor.void.as_deref().unwrap_or_default();
        assert!(self.exit_code == Some(3) && void.contains(reason), "{void}\n{}", self.trace);
        self
    }

    #[track_caller]
    fn classes(&self) -> BTreeMap<String, &'static str> {
        let facts = &self.report.incisor;
        assert!(
            facts.void.is_none() && facts.tree.changed.is_empty(),
            "{facts:#?}\n{}",
            self.trace
        );
        assert!(self.report.tallies().score().is_some(), "nothing was judged\n{}", self.trace);
        let class = |(path, mutant): (&str, &MutantResult)| {
            let name = format!(
                "{path}:{} {} {}",
                mutant.location.start.line, mutant.id, mutant.replacement
            );
            let class = match mutant.status {
                Status::Killed | Status::Timeout => "detected",
                Status::Survived | Status::NoCoverage => "undetected",
                Status::CompileError | Status::Ignored => mutant.status.name(),
                Status::RuntimeError | Status::Pending => {
                    panic!("{name} has no verdict: {:?}\n{}", mutant.status_reason, self.trace)
                }
            };
            (name, class)
        };
        self.report.mutants().map(class).collect()
    }
}
