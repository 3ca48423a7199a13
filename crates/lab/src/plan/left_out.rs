//! The one line that accounts for the files of code that a run leaves out.

use std::collections::BTreeMap;

use incisor_model::counted;
use incisor_project::{Ecosystem, Role};

use super::select::Candidate;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Role(Role),
    Config,
    NoRunner(Ecosystem),
}

pub fn describe<'a>(files: impl Iterator<Item = &'a Candidate<'a>>) -> Option<String> {
    let mut groups = BTreeMap::<Reason, Vec<&str>>::new();
    files.for_each(|file| groups.entry(file.reason).or_default().push(file.path));
    let total: usize = groups.values().map(Vec::len).sum();
    let part = |(reason, paths): (&Reason, &Vec<&str>)| {
        let example = format!("({}{})", paths[0], if paths.len() > 1 { ", ..." } else { "" });
        match reason {
            Reason::Role(Role::Test) => format!("{} {}", paths.len(), Role::Test.describe()),
            Reason::Role(role) => format!("{} {} {example}", paths.len(), role.describe()),
            Reason::Config => format!("{} by `include` or `exclude`", paths.len()),
            Reason::NoRunner(it) => {
                format!(
                    "{} in {}, which has no manifest or tests here {example}",
                    paths.len(),
                    it.name()
                )
            }
        }
    };
    let parts: Vec<_> = groups.iter().map(part).collect();
    (total > 0).then(|| format!("left out {}: {}", counted(total as u64, "file"), parts.join(", ")))
}
