//! Checks that what a category documents is what its seeds scan for.

use std::collections::HashSet;
use std::path::Path;

use incisor_model::{Applicant, SeededExample, Seeding};
use incisor_scan::category::{Category, Example, Seed};

pub fn check(category: &Category, all: &[&Category], applicant: &mut Applicant) {
    let Category { about, guide, .. } = category;
    let (json, markdown) = (&about.origin, about.origin.replace(".json", ".md"));
    let problems = &mut applicant.problems;
    problems.extend(category.seeds().err().unwrap_or_default());
    let seeds = category.usable_seeds();
    problems.extend(seeds.iter().filter_map(flaw).map(|why| format!("{json}: {why}")));

    // A missing file is a problem already.
    if !problems.iter().any(|it| it.starts_with(&markdown)) || guide.heading.is_some() {
        let mut blame = |why: String| problems.push(format!("{markdown}: {why}"));
        match &guide.heading {
            None => blame("it has no `#` heading".into()),
            Some(heading) if words(heading).is_disjoint(&words(&category.title)) => {
                let title = &category.title;
                blame(format!(
                    "its heading is `{heading}`, but the title in the .json is `{title}`"
                ));
            }
            Some(_) => {}
        }
        for (examples, name) in [(&guide.vulnerable, "VULNERABLE"), (&guide.secure, "SECURE")] {
            if examples.iter().all(|it| it.code.trim().is_empty()) {
                blame(format!("it has no fenced example under `## {name}`"));
            }
        }
    }

    let folder = |it: &Category| Path::new(&it.about.origin).parent().map(Path::to_owned);
    let siblings =
        all.iter().filter(|it| it.about.id != about.id && folder(it) == folder(category));
    let siblings = std::cell::LazyCell::new(|| -> Vec<_> {
        siblings.filter_map(|it| Some((&it.about.id, it.seeds().ok()?))).collect()
    });
    let row = |example: &Example| {
        let matches = |seeds: &[Seed]| seeds.iter().any(|it| it.matches(&example.code));
        let (mut status, mut via) = (Seeding::Own, Vec::new());
        if !matches(&seeds) {
            via.extend(siblings.iter().filter(|it| matches(&it.1)).map(|it| it.0.clone()));
            status = if via.is_empty() { Seeding::Gap } else { Seeding::Sibling };
        }
        SeededExample { label: example.label.clone(), line: example.line, status, via }
    };
    applicant.examples = Some(guide.vulnerable.iter().map(row).collect());

    let is_searched =
        |it: &&Example| about.canaries.iter().flatten().any(|(_, code)| *code == it.code);
    for example in guide.vulnerable.iter().filter(|it| !it.language.is_empty() && !is_searched(it))
    {
        let (line, language) = (example.line, &example.language);
        applicant.notes.push(format!(
            "{markdown}:{line}: the example is {language}, which is not searched unless `files` in the .json says so"
        ));
    }
}

fn flaw(seed: &Seed) -> Option<String> {
    let pattern = &seed.pattern;
    // Between brackets these are valid, but match a backslash or a letter, which nobody means.
    let single = pattern.replace(r"\\", "");
    let shorthand = [r"\s", r"\d", r"\b", r"\w"].into_iter().find(|it| single.contains(it));
    if let Some(construct) = seed.unportable.as_deref().or(shorthand) {
        let remedy = match construct {
            r"\s" => "; write [[:space:]]",
            r"\d" => "; write [0-9]",
            r"\w" => "; write [[:alnum:]_]",
            r"\b" => "; write (^|[^[:alnum:]_]) or ([^[:alnum:]_]|$)",
            _ => "",
        };
        return Some(format!(
            "`{pattern}` is not portable POSIX ERE: it has `{construct}`{remedy}"
        ));
    }
    seed.matches("").then(|| format!("`{pattern}` matches an empty line, and so any example"))
}

/// In lower case, and without a plural's `s`.
fn words(text: &str) -> HashSet<String> {
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    words.map(|it| it.to_lowercase().trim_end_matches('s').to_owned()).collect()
}
