//! JUnit XML: a suite for each file, a case for each mutant, and suites for the run and the scan.

use std::collections::{BTreeMap, HashMap};

use incisor_model::{Finding, MutantResult, Outcome, Status};

use super::findings::{self, Findings};
use super::{Caveat, LONG, Placed, Review, SHORT, line, title};
use crate::gaps::Gap;
use crate::markup::{Markup, markup};
use crate::terminal::{escape, one_line};

const RUN: &str = "incisor";
const SCAN: &str = "incisor scan";

struct Case {
    name: String,
    place: Markup,
    milliseconds: u64,
    /// The element, `failure`, `error` or `skipped`, and its text. `None` for a pass.
    problem: Option<(&'static str, String)>,
}

pub fn junit(review: &Review<'_>) -> String {
    let mut files: BTreeMap<String, Vec<Case>> = BTreeMap::new();
    // By address, as another tool's ids may repeat.
    let members = review.gaps.0.iter().flat_map(|gap| gap.mutants.iter().map(move |&it| (it, gap)));
    let gaps: HashMap<*const MutantResult, _> =
        members.map(|(it, gap)| (std::ptr::from_ref(it), gap)).collect();
    for (file, it) in review.mutants() {
        let path = escape(&review.path_in_repository(file));
        let case = Case {
            name: format!("{} {}", title(it), one_line(&it.id, LONG)),
            place: markup!(r#" file="{}" line="{}""#, path, line(it)),
            milliseconds: it.duration.unwrap_or(0),
            problem: problem(review, (file, it), gaps.get(&std::ptr::from_ref(it)).copied()),
        };
        files.entry(path).or_default().push(case);
    }
    let scan = review.findings.iter().map(|it| (SCAN.to_owned(), scan_cases(review, it)));
    let suites: Vec<_> =
        [(RUN.to_owned(), run_cases(review))].into_iter().chain(scan).chain(files).collect();
    let suite = |(name, cases): &(String, Vec<Case>)| {
        let body: Markup = cases.iter().map(|it| case(name, it)).collect();
        markup!("<testsuite name=\"{}\" {}>\n{}</testsuite>\n", name, totals(cases.iter()), body)
    };
    let document = markup!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\" {}>\n{}</testsuites>\n",
        format!("Mutation score {}", review.score()),
        totals(suites.iter().flat_map(|(_, cases)| cases)),
        suites.iter().map(suite).collect::<Markup>(),
    );
    document.0
}

impl Case {
    fn of_the_whole(name: &str, problem: Option<(&'static str, String)>) -> Self {
        Self { name: name.into(), place: Markup::default(), milliseconds: 0, problem }
    }

    fn of_caveat(it: &Caveat) -> Self {
        let element = if it.is_fault { "error" } else { "skipped" };
        Self::of_the_whole(&format!("{}: {}", it.word, it.why), Some((element, it.why.clone())))
    }
}

fn run_cases(review: &Review<'_>) -> Vec<Case> {
    let problem = match review.failed_gate() {
        Some(_) => Some("failure"),
        None => (review.has_fault() || review.tallies.score().is_none()).then_some("skipped"),
    };
    let run = Case::of_the_whole("the run", problem.map(|it| (it, review.verdict())));
    [run].into_iter().chain(review.caveats.iter().map(Case::of_caveat)).collect()
}

fn scan_cases(review: &Review<'_>, scan: &Findings<'_>) -> Vec<Case> {
    let problem = match scan.outcome {
        Outcome::Pass => None,
        Outcome::GateFailed => Some("failure"),
        Outcome::NotMeasured | Outcome::BadInput => Some("error"),
    };
    let text = format!("{}: {}", scan.headline(), scan.reasons);
    let whole = Case::of_the_whole("the scan", problem.map(|it| (it, text)));
    let case = |it: &&Finding| {
        let path = escape(&review.path_in_repository(&it.file));
        let name = format!("{} ({}) in {path} {}", it.id, findings::grade(it), it.fingerprint);
        let element = if scan.fails_on(it) { "failure" } else { "skipped" };
        Case {
            name: one_line(&name, LONG),
            place: markup!(r#" file="{}" line="{}""#, path, it.line.max(1)),
            milliseconds: 0,
            problem: Some((element, findings::describe(it))),
        }
    };
    let caveats = scan.caveats.iter().map(Case::of_caveat);
    [whole].into_iter().chain(caveats).chain(scan.open.iter().map(case)).collect()
}

fn problem(
    review: &Review<'_>,
    it: Placed<'_>,
    gap: Option<&Gap<'_>>,
) -> Option<(&'static str, String)> {
    let (_, mutant) = it;
    let reason = || {
        let reason = mutant.status_reason.iter().map(|why| format!(": {}", one_line(why, LONG)));
        mutant.status.name().to_owned() + &reason.collect::<String>()
    };
    Some(match (mutant.status, &mutant.accepted) {
        (Status::Killed | Status::Timeout, _) => return None,
        (_, Some(why)) => ("skipped", format!("Accepted: {}", one_line(why, LONG))),
        (Status::Survived | Status::NoCoverage, _) => match gap {
            // One gap is one failure.
            Some(gap) if !std::ptr::eq(gap.lead(), mutant) => {
                let (id, lead) = (one_line(&gap.id, SHORT), one_line(&gap.lead().id, SHORT));
                let text = review.describe(it, None);
                ("skipped", format!("Unnoticed, and part of {id}, which fails as {lead}\n{text}"))
            }
            _ => ("failure", review.describe(it, gap)),
        },
        (Status::RuntimeError, _) => ("error", reason()),
        (Status::CompileError | Status::Ignored | Status::Pending, _) => ("skipped", reason()),
    })
}

fn case(suite: &str, case: &Case) -> Markup {
    let problem = case.problem.as_ref().map(|(element, text)| {
        let message = text.lines().next().unwrap_or_default();
        markup!("<{0} message=\"{1}\">{2}</{0}>", element, message, text)
    });
    markup!(
        "<testcase classname=\"{}\" name=\"{}\"{} time=\"{}\">{}</testcase>\n",
        suite,
        case.name,
        case.place,
        case.milliseconds as f64 / 1000.0,
        problem.unwrap_or_default(),
    )
}

fn totals<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> Markup {
    let with = |element| {
        cases.clone().filter(|it| it.problem.as_ref().is_some_and(|it| it.0 == element)).count()
    };
    markup!(
        r#"tests="{}" failures="{}" errors="{}" skipped="{}" time="{}""#,
        cases.clone().count(),
        with("failure"),
        with("error"),
        with("skipped"),
        cases.clone().fold(0.0, |sum, it| sum + it.milliseconds as f64) / 1000.0,
    )
}
