//! Reads cargo's JSON messages, and finds the mutants that the compiler's errors are about.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, Message};
use incisor_model::{Span, Switch};
use incisor_syntax::rust::Branch;

/// An operator that its operands do not have. No switch changes their types.
const OPERATOR_ERRORS: [&str; 4] = ["E0067", "E0368", "E0369", "E0600"];
/// Something is defined twice, as when a function's body holds an `impl` and is repeated.
const REPETITION_ERRORS: [&str; 4] = ["E0034", "E0119", "E0428", "E0592"];
/// What the probe says, before ten digits, when the compiler evaluates it.
const EVALUATED: &str = "incisor evaluated switch ";
/// What the compiler says of a constant that may be endless. With lints capped, it then goes on.
pub(super) const LONG_RUNNING: &str = "constant evaluation is taking a long time";

#[derive(Default)]
pub(super) struct Messages {
    pub diagnostics: Vec<Diagnostic>,
    pub artifacts: Vec<Artifact>,
    pub built: bool,
}

impl Messages {
    pub fn read(stdout: &str) -> Self {
        let mut all = Self::default();
        for message in Message::parse_stream(stdout.as_bytes()).flatten() {
            match message {
                Message::CompilerMessage(it) => all.diagnostics.push(it.message),
                Message::CompilerArtifact(artifact) => all.artifacts.push(artifact),
                Message::BuildFinished(it) => all.built = it.success,
                _ => {}
            }
        }
        all
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|it| it.level == DiagnosticLevel::Error)
    }
}

/// An error's number, or a lint's name.
pub(super) fn code_of(diagnostic: &Diagnostic) -> &str {
    diagnostic.code.as_ref().map_or("", |it| &it.code)
}

fn all_spans(diagnostic: &Diagnostic) -> impl Iterator<Item = &DiagnosticSpan> {
    diagnostic.spans.iter().chain(diagnostic.children.iter().flat_map(|child| &child.spans))
}

/// What is to become of a mutant, in order of certainty.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// Try again with a copy of the whole function body.
    Widened,
    Unplaced,
    /// The compiler runs it, in a `const fn` or a constant.
    Evaluated,
    Unbuildable(String),
}

/// The branches of each instrumented file, by its canonical path in the copy.
pub(super) struct Branches<'a> {
    pub workspace_root: &'a Path,
    pub by_file: HashMap<PathBuf, Vec<Branch>>,
}

impl Branches<'_> {
    /// The mutants of each function in which the compiler has evaluated a switch. It reads plain
    /// text, since the errors in doctests do not come as JSON.
    pub fn evaluated(&self, output: &str) -> BTreeMap<Switch, Fate> {
        let number = |rest: &str| rest.get(..10)?.parse().ok();
        let named: HashSet<Switch> = output.split(EVALUATED).skip(1).filter_map(number).collect();
        let mut fates = BTreeMap::new();
        for branches in self.by_file.values() {
            for hit in branches.iter().filter(|it| named.contains(&it.switch)) {
                let beside = branches.iter().filter(|it| it.function == hit.function);
                fates.extend(beside.map(|it| (it.switch, Fate::Evaluated)));
            }
        }
        fates
    }

    /// The mutants in whose copies of a constant the compiler is stuck.
    pub fn long_running(&self, output: &str) -> BTreeMap<Switch, Fate> {
        let lines = Vec::from_iter(output.lines().filter(|line| line.contains(LONG_RUNNING)));
        let warnings = Messages::read(&lines.join("\n")).diagnostics;
        let stuck = self.around(warnings.iter().flat_map(all_spans), |branch| branch.span);
        stuck.into_iter().map(|branch| (branch.switch, Fate::Evaluated)).collect()
    }

    /// Empty if the errors have nothing to do with any mutant.
    pub fn blame(&self, messages: &Messages) -> BTreeMap<Switch, Fate> {
        let mut fates = BTreeMap::<Switch, Fate>::new();
        let mut doom = |branch: &Branch, fate: Fate| {
            let known = fates.remove(&branch.switch);
            fates.insert(branch.switch, known.into_iter().fold(fate, Ord::max));
        };
        let retreat = |branch: &Branch| if branch.is_body { Fate::Unplaced } else { Fate::Widened };
        let mut vague: Vec<&Diagnostic> = Vec::new();
        for error in messages.errors() {
            let code = code_of(error);
            let named = self.named_by(error);
            for branch in &named {
                let is_sure = OPERATOR_ERRORS.contains(&code)
                    || (branch.is_body
                        && code.starts_with('E')
                        && !REPETITION_ERRORS.contains(&code));
                let message = format!("error[{code}]: {}", error.message);
                doom(branch, if is_sure { Fate::Unbuildable(message) } else { retreat(branch) });
            }
            if named.is_empty() {
                let involved = self.around(all_spans(error), |branch| branch.span);
                involved.iter().for_each(|branch| doom(branch, retreat(branch)));
                vague.extend(involved.is_empty().then_some(error));
            }
        }
        // The error is in the original code, so any switch of that function may be at fault.
        let mut rest: Vec<&Branch> = Vec::new();
        for error in vague {
            let suspects = self.around(all_spans(error), |branch| branch.function);
            if !suspects.iter().any(|branch| fates.contains_key(&branch.switch)) {
                let any_narrow = suspects.iter().any(|branch| !branch.is_body);
                rest.extend(suspects.into_iter().filter(|branch| branch.is_body != any_narrow));
            }
        }
        fates.extend(rest.into_iter().map(|branch| (branch.switch, retreat(branch))));
        fates
    }

    /// The branches that a diagnostic points into.
    pub fn named_by(&self, diagnostic: &Diagnostic) -> Vec<&Branch> {
        self.around(diagnostic.spans.iter().filter(|it| it.is_primary), |branch| branch.span)
    }

    fn around<'p>(
        &self,
        places: impl Iterator<Item = &'p DiagnosticSpan>,
        extent: fn(&Branch) -> Span,
    ) -> Vec<&Branch> {
        let call_site = |place: &&'p DiagnosticSpan| place.expansion.as_ref().map(|it| &it.span);
        let holders = |place: &DiagnosticSpan| {
            let path = self.workspace_root.join(&place.file_name).canonicalize().ok();
            let span = Span::new(place.byte_start, place.byte_end);
            let branches = path.and_then(|path| self.by_file.get(&path)).into_iter().flatten();
            branches.filter(move |branch| extent(branch).contains(span))
        };
        places
            .flat_map(|place| std::iter::successors(Some(place), call_site))
            .flat_map(holders)
            .collect()
    }
}
