//! What every detector says about itself, and about its run.

use std::any::Any;
use std::collections::BTreeMap;
use std::time::Duration;

use incisor_model::Globs;
use incisor_model::{Band, Finding, Severity};
use serde::{Deserialize, Serialize};

use crate::Sources;
use crate::taxonomy::ANY_CLASS;

pub trait Detector: Any + Send + Sync {
    fn about(&self) -> &About;

    /// Never fails: what went wrong is the detection's state.
    fn run(&self, sources: &Sources) -> Detection;

    /// What a run would send to a model, each request with its whole text.
    fn requests(&self, _sources: &Sources) -> Vec<serde_json::Value> {
        Vec::new()
    }

    /// Whether its findings can have other classes than its own.
    fn may_report_any_class(&self) -> bool {
        self.about().seeks_any_class()
    }

    fn extent(&self) -> Extent {
        Extent::File
    }

    /// How long it may wait for a program or a service, under limits of its own.
    fn longest_wait(&self) -> Duration {
        Duration::ZERO
    }
}

/// How far from a finding the change that caused it can be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Lines,
    File,
    Project,
}

/// The keys that all detector files share.
#[derive(Debug, Clone)]
pub struct About {
    pub id: String,
    pub domain: String,
    pub class: String,
    pub band: Band,
    pub severity: Severity,
    /// The files that it applies to.
    pub files: Globs,
    pub resolution: String,
    /// It must flag each of these.
    pub canaries: Vec<Sample>,
    /// It must flag none of these.
    pub anti_canaries: Vec<Sample>,
    /// The file that defines it, for messages.
    pub origin: String,
}

/// A tiny project: each file's text by its path.
pub type Sample = BTreeMap<String, String>;

impl About {
    pub fn seeks_any_class(&self) -> bool {
        self.class.eq_ignore_ascii_case(ANY_CLASS)
    }

    pub fn finding(&self, file: &str, line: u32, text: impl Into<String>) -> Finding {
        Finding {
            id: self.id.clone(),
            domain: self.domain.clone(),
            class: self.class.clone(),
            severity: self.severity,
            file: file.into(),
            line,
            text: text.into(),
            resolution: self.resolution.clone(),
            band: self.band,
            rolls_found: None,
            end_line: None,
            subject: None,
            path: Vec::new(),
            cwe: None,
            flow: Vec::new(),
            unverified: false,
            fingerprint: String::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    Ran,
    /// The project has no such files.
    NotApplicable,
    /// What is lacking, and how to supply it.
    NotConfigured(String),
    /// Why its silence proves nothing.
    Unreliable(String),
}

impl State {
    /// `Ran`, unless something went wrong.
    pub fn after(faults: &[String]) -> Self {
        const SHOWN: usize = 5;
        match faults.len() {
            0 => Self::Ran,
            1..=SHOWN => Self::Unreliable(faults.join("; ")),
            all => Self::Unreliable(format!(
                "{}; and {} more",
                faults[..SHOWN].join("; "),
                all - SHOWN
            )),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Detection {
    pub state: State,
    pub files_scanned: usize,
    /// An unreliable run may have findings too.
    pub findings: Vec<Finding>,
    /// More accounting, which joins the detector's entry in the JSON output.
    pub details: serde_json::Map<String, serde_json::Value>,
    /// What the user should know about how it ran.
    pub notes: Vec<String>,
}

impl Detection {
    pub fn new(state: State) -> Self {
        let details = serde_json::Map::new();
        Self { state, files_scanned: 0, findings: Vec::new(), details, notes: Vec::new() }
    }
}
