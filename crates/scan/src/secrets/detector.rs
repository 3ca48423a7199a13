//! Reports the credentials that are written in source and config. It never shows or uses one.

use incisor_model::{Finding, Severity};
use incisor_project::Ecosystem;
use rayon::prelude::*;

use super::place::Place;
use super::search::{Found, Kind, find};
use super::setting::is_throwaway;
use crate::located::Lines;
use crate::{About, Detection, Detector, Extent, Sources, State};

pub const ID: &str = "committed-secret";
/// The rules whose findings are about a secret on their lines.
pub(super) const RULES: [&str; 2] = ["fallback-secret", "default-credentials"];

pub fn detector(about: About) -> Box<dyn Detector> {
    Box::new(Committed(about))
}

struct Committed(About);

impl Detector for Committed {
    fn about(&self) -> &About {
        &self.0
    }

    fn extent(&self) -> Extent {
        Extent::Lines
    }

    fn run(&self, sources: &Sources) -> Detection {
        let files = sources.matching(&self.0.files);
        if files.is_empty() {
            return Detection::new(State::NotApplicable);
        }
        let results: Vec<_> = files.par_iter().map(|path| self.in_file(sources, path)).collect();
        let (mut findings, mut faults) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(found) => findings.extend(found),
                Err(why) => faults.push(why),
            }
        }
        Detection { files_scanned: files.len(), findings, ..Detection::new(State::after(&faults)) }
    }
}

impl Committed {
    fn in_file(&self, sources: &Sources, path: &str) -> Result<Vec<Finding>, String> {
        let text = sources.text(path)?;
        let mut all = find(text, Place::of(path, sources.is_helper(path)));
        all.retain(|found| !is_refused(sources, &text[found.value.clone()]));
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let lines = Lines::new(text);
        Ok(all.iter().map(|found| self.finding(path, lines.at(found.value.start), found)).collect())
    }

    fn finding(&self, path: &str, line: u32, Found { kind, name, .. }: &Found) -> Finding {
        let (subject, text) = match kind {
            Kind::PrivateKey => ("private-key", "A private key is written in the file.".into()),
            Kind::Issued(what) => ("issued-token", format!("{what} is written in the file.")),
            Kind::Key => ("api-key", format!("The key `{name}` is written in the file.")),
            Kind::Password => {
                ("password", format!("The password `{name}` is written in the file."))
            }
            Kind::Signing => (
                "signing-secret",
                format!(
                    "The secret `{name}` is written in the file, so every installation shares it."
                ),
            ),
            Kind::Fallback => {
                ("fallback", format!("The secret `{name}` falls back to a value in the file."))
            }
            Kind::Address => ("address", "The address holds a password.".into()),
        };
        let usual = self.0.finding(path, line, text);
        let is_certain = matches!(kind, Kind::PrivateKey | Kind::Issued(_));
        let severity = if is_certain { Severity::Critical } else { usual.severity };
        Finding { subject: Some(subject.into()), severity, ..usual }
    }
}

/// Whether the code compares a setting with this stand-in and stops, so that none is deployed with it.
fn is_refused(sources: &Sources, value: &str) -> bool {
    const CHECK_LINES: usize = 12;
    let tests = [format!("== \"{value}\""), format!("== '{value}'")];
    let refuses = |text: &str| {
        let after = tests.iter().filter_map(|test| Some(text.split_once(test)?.1));
        let mut lines = after.flat_map(|rest| rest.lines().take(CHECK_LINES));
        lines.any(|line| line.contains("raise ") || line.contains("throw "))
    };
    let mut code = sources.all().filter(|path| Ecosystem::of(path).is_some());
    is_throwaway(value) && code.any(|path| sources.text(path).is_ok_and(refuses))
}

/// Where a rule reports a secret too, its finding stands alone: baselines and comments name that one.
pub fn drop_repeats(findings: &mut Vec<Finding>) {
    let ruled = findings.iter().filter(|finding| RULES.contains(&&*finding.id));
    let places: std::collections::HashSet<_> = ruled.map(|it| (it.file.clone(), it.line)).collect();
    findings.retain(|it| it.id != ID || !places.contains(&(it.file.clone(), it.line)));
}
