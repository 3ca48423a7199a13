//! The latest verdict on each mutant. It prints a line for each one that changes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Instant;

use anstyle::{AnsiColor, Style};
use incisor_lab::{Decided, Plan};
use incisor_model::{Gate, LineIndex, Mutant, Outcome, Report, Status, Why, counted};
use incisor_report::terminal::{escape, escape_lines};

use super::saves::Saved;
use crate::commands::mutate::test_names;
use crate::output::Output;

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const BOLD: Style = Style::new().bold();
const SNIPPET_WIDTH: usize = 32;

#[derive(Default)]
pub struct Board {
    /// By id, with the path.
    known: HashMap<String, (String, Status)>,
    /// Why each mutant went unnoticed in the last whole round. A first look sees too few tests to tell.
    reasons: HashMap<String, Option<Why>>,
    /// Those that hold tests and no mutants.
    pub test_files: HashSet<String>,
    /// By path, the mutants of the first look.
    expected: BTreeMap<String, Expected>,
    saved_at: Option<Instant>,
    /// Until a round has been shown whole, a mutant that is not known is no news.
    has_shown_all: bool,
}

#[derive(Default)]
struct Expected {
    open: HashSet<String>,
    all: usize,
    unnoticed: usize,
    inconclusive: usize,
}

impl Board {
    /// Takes over what is stored of the plan's mutants, for a save that comes during the first round.
    pub fn recall(&mut self, plan: &Plan, stored: Option<&Report>) {
        let Some(stored) = stored else { return };
        let planned: HashSet<_> = plan.mutants().map(|(_, it)| &it.id).collect();
        let judged = stored.mutants().map(|(path, it)| (path, &it.id, it.status));
        let unnoticed = stored.last_unnoticed().map(|(path, it)| (path, &it.id, Status::Survived));
        for (path, id, status) in judged.chain(unnoticed) {
            if planned.contains(id) && status != Status::Pending {
                self.known.insert(id.clone(), (path.into(), status));
            }
        }
        self.note_test_files(stored);
    }

    /// By id, with the path.
    pub fn unnoticed(&self) -> HashMap<String, String> {
        let unnoticed = self.known.iter().filter(|(_, (_, status))| status.is_undetected());
        unnoticed.map(|(id, (path, _))| (id.clone(), path.clone())).collect()
    }

    /// Whether the mutant is new, or went unnoticed.
    pub fn is_open(&self, id: &str) -> bool {
        self.known.get(id).is_none_or(|(_, status)| status.is_undetected())
    }

    /// Since the last save.
    pub fn seconds(&self) -> f64 {
        self.saved_at.map_or(0.0, |it| it.elapsed().as_secs_f64())
    }

    pub fn open_round(&mut self, saved: &Saved) {
        self.saved_at = Some(saved.at);
        self.expected.clear();
        say(&format!("\n{BOLD}{}{BOLD:#}", escape(&saved.describe())));
    }

    /// A file gets a line of its own once these mutants of it have been judged.
    pub fn expect(&mut self, mutants: &[(&str, &Mutant)]) {
        self.expected.clear();
        for (path, mutant) in mutants {
            let file = self.expected.entry((*path).into()).or_default();
            file.open.insert(mutant.id.clone());
            file.all += 1;
        }
    }

    pub fn note(&mut self, decided: &Decided<'_>) {
        let Decided { path, mutant, .. } = *decided;
        // An equivalent mutant survives in every round, which is no news.
        let (id, status) =
            (&mutant.id, mutant.equivalent.as_ref().map_or(mutant.status, |it| it.status));
        let was = self.known.insert(id.clone(), (path.into(), status)).map(|it| it.1);
        if let Some(line) = news(was, decided).filter(|_| was.is_some() || self.has_shown_all) {
            say(&line);
        }
        let Some(file) = self.expected.get_mut(path).filter(|it| it.open.contains(id)) else {
            return;
        };
        file.open.remove(id);
        file.unnoticed += usize::from(status.is_undetected());
        file.inconclusive += usize::from(status == Status::RuntimeError);
        if file.open.is_empty() {
            let mut counts = format!("{} of {} still unnoticed", file.unnoticed, file.all);
            if file.inconclusive > 0 {
                counts += &format!(", {} inconclusive", file.inconclusive);
            }
            say(&format!("  {}: {counts}, after {:.1} s", escape(path), self.seconds()));
        }
    }

    pub fn take_in(&mut self, report: &Report) {
        let test = &test_names(report);
        for (path, file) in report.files.iter().filter(|_| !report.incisor.is_void()) {
            for mutant in file.mutants.iter().filter(|it| it.status != Status::Pending) {
                self.note(&Decided { path, source: &file.source, mutant, test });
            }
        }
    }

    /// The first round that works is shown in `full`.
    pub fn close_round(&mut self, report: &Report, full: impl FnOnce() -> String) {
        self.expected.clear();
        self.take_in(report);
        let facts = &report.incisor;
        if !facts.is_void() {
            self.tell_of_new_reasons(report);
        }
        if self.has_shown_all {
            self.sum_up(report);
        } else {
            say(full().trim_end());
        }
        if !facts.is_void() {
            self.has_shown_all = true;
            let ids: HashSet<_> = report.mutants().map(|(_, it)| &it.id).collect();
            let is_unread = |path: &String| facts.unmeasured.iter().any(|it| it.path == *path);
            self.known.retain(|id, (path, _)| ids.contains(id) || is_unread(path));
            self.note_test_files(report);
        }
        say_waiting();
    }

    /// As when a new test reaches the difference, and does not check it.
    fn tell_of_new_reasons(&mut self, report: &Report) {
        let (before, test) = (std::mem::take(&mut self.reasons), &test_names(report));
        for (path, mutant) in report.mutants().filter(|(_, it)| it.status.is_undetected()) {
            let why = mutant.evidence.as_ref().and_then(|it| it.why);
            let is_new = before.get(&mutant.id).is_some_and(|then| *then != why);
            if is_new && why.is_some_and(|it| it != Why::Unknown) {
                let source = &report.files[path].source;
                news(None, &Decided { path, source, mutant, test }).inspect(|line| say(line));
            }
            self.reasons.insert(mutant.id.clone(), why);
        }
    }

    fn sum_up(&self, report: &Report) {
        for file in &report.incisor.unmeasured {
            say(&format!("  {}: {}", escape(&file.path), escape(&file.reason)));
        }
        let (gate, tallies) = (Gate::of_run(report), report.tallies());
        let reasons = report.incisor.void.clone().unwrap_or_else(|| gate.reasons.join("; "));
        let (style, word) = match gate.outcome {
            Outcome::Pass => (GOOD, "PASSED"),
            Outcome::GateFailed => (BAD, "FAILED"),
            Outcome::BadInput | Outcome::NotMeasured => (BAD, "NOT MEASURED"),
        };
        let is_complete = !report.incisor.is_void() && report.incisor.unmeasured.is_empty();
        if let Some(score) = tallies.score().filter(|_| is_complete) {
            let scored = counted(tallies.detected() + tallies.undetected(), "mutant");
            say(&format!("Score {score} of {scored}, after {:.1} s", self.seconds()));
        }
        say(&format!("{style}{word}:{style:#} {}", escape_lines(&reasons)));
    }

    fn note_test_files(&mut self, report: &Report) {
        let paths = report.test_files.keys().filter(|it| !report.files.contains_key(*it));
        self.test_files
            .extend(paths.filter(|it| incisor_project::Ecosystem::of(it).is_some()).cloned());
    }
}

fn news(was: Option<Status>, decided: &Decided<'_>) -> Option<String> {
    let Decided { path, source, mutant, test } = *decided;
    let (style, detail) = match mutant.status {
        status if status.is_detected() && was.is_some_and(|it| !it.is_detected()) => {
            (GOOD, mutant.killed_by.first().map(|&it| format!("by {}", test(it).1)))
        }
        status if status.is_undetected() && !was.is_some_and(Status::is_undetected) => {
            (BAD, mutant.evidence.as_ref().and_then(|it| it.explanation()))
        }
        Status::RuntimeError if was != Some(Status::RuntimeError) => {
            (BAD, mutant.status_reason.clone())
        }
        _ => return None,
    };
    let span = LineIndex::new(source).span(mutant.location);
    let (from, to) =
        (snippet(span.map_or("", |it| &source[it.range()])), snippet(&mutant.replacement));
    let start = mutant.location.start;
    let change =
        escape(&format!("{path}:{}:{}  {}  {from} → {to}", start.line, start.column, mutant.id));
    let detail = detail.map_or(String::new(), |it| format!("\n    {}", escape(&it)));
    Some(format!("  {style}{}{style:#}  {change}{detail}", mutant.status.name()))
}

fn snippet(code: &str) -> String {
    let line = Vec::from_iter(code.split_whitespace()).join(" ");
    match line.char_indices().nth(SNIPPET_WIDTH) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None if line.is_empty() => "(nothing)".into(),
        None => line,
    }
}

pub fn say_waiting() {
    say("Waiting for a save; Ctrl-C ends");
}

fn say(line: &str) {
    // The report is stored all the same.
    let _ = Output { json: false }.result(&(), || format!("{line}\n"));
}
