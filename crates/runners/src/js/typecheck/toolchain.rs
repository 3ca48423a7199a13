//! Learns from a plain run which files the tests' own toolchain checks, as ts-jest and ts-node do.

use std::collections::BTreeSet;
use std::path::Path;

use incisor_host::{Deadline, Launch, Workspace};
use incisor_model::Ending;
use incisor_protocol::{Step, Stop};
use serde_json::Value;

use crate::js::shims;
use crate::shim;

const OBSERVER: &[(&str, &str)] = shims!["typecheck/observer.cjs", "typecheck/emit.cjs"];
const LOG: &str = "typecheck/checks.jsonl";
/// In a copy's private folder: the files that can be transpiled on their own, one a line.
pub(crate) const SELF_CONTAINED: &str = "self-contained";
const NODE_OPTIONS: &str = "NODE_OPTIONS";

/// The observer's lines, one for each file that was checked.
#[derive(Default)]
pub(crate) struct Checks {
    lines: String,
    /// What stands for `/` in the copy that they speak of.
    base: String,
    /// How many tests passed in the latest run, if none failed.
    pub passed: Option<u32>,
}

impl Checks {
    pub fn observe(&mut self, copy: &Workspace, mut plain: Launch, limit: &Deadline) -> Step<()> {
        shim::install(copy.private_dir(), OBSERVER)?;
        let given = plain.env.iter().rfind(|(name, _)| name == NODE_OPTIONS).map(|it| it.1.clone());
        let mut options =
            given.unwrap_or_else(|| std::env::var_os(NODE_OPTIONS)).unwrap_or_default();
        options.push(format!(" --require {:?}", copy.private_dir().join(OBSERVER[0].0)));
        plain.env.push((NODE_OPTIONS.into(), Some(options)));
        let seen = shim::observe(copy, plain, limit)?;
        self.lines = std::fs::read_to_string(copy.private_dir().join(LOG)).unwrap_or_default();
        self.base = base_of(copy);
        self.passed =
            seen.passed.filter(|_| seen.ending == Ending::Finished && seen.failures.is_empty());
        // Instrumented code is run without the check, and would pass.
        let is_refused = self.in_copy(copy).iter().any(|check| check["isRefused"] == true);
        if is_refused && !seen.failures.is_empty() {
            let output = seen.output.trim_end();
            return Err(Stop::Void(format!("the tests fail with no mutant in place.\n\n{output}")));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Tells the shims in an instrumented copy which files need no program.
    pub fn note_self_contained(&self, copy: &Workspace) -> Step<()> {
        let checks = self.in_copy(copy);
        let files_where = |wanted: bool| {
            let chosen = checks.iter().filter(move |it| (it["isSelfContained"] == true) == wanted);
            chosen.filter_map(|it| it["file"].as_str()).collect::<BTreeSet<_>>()
        };
        // Projects may compile one file with different options.
        let files = Vec::from_iter(&files_where(true) - &files_where(false)).join("\n");
        if !files.is_empty() {
            shim::install(copy.private_dir(), &[(SELF_CONTAINED, &files)])?;
        }
        Ok(())
    }

    pub(super) fn in_copy(&self, copy: &Workspace) -> Vec<Value> {
        let lines = self.lines.replace(&self.base, &base_of(copy));
        lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }
}

fn base_of(copy: &Workspace) -> String {
    copy.locate(Path::new("/")).to_string_lossy().into_owned()
}
