//! Injection: untrusted data reaches a sink. There is a detector for each kind, and all of them
//! share one analysis.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use incisor_flow::{Flow, Kind, Libraries, Options, analyse};
use incisor_model::{Finding, Severity, counted};
use incisor_project::graph::{FileId, Unresolved};
use incisor_project::{Ecosystem, Graph};

use crate::secrets::Mask;
use crate::{About, Detection, Detector, Extent, Sample, Settings, Sources, State, scope};

pub struct Flows {
    about: About,
    kind: Kind,
    libraries: Arc<Libraries>,
    settings: Settings,
}

/// The samples of its kind in the files that describe libraries become its canaries.
pub(crate) fn detector(mut about: About, kind: Kind, settings: &Settings) -> Box<dyn Detector> {
    let libraries = settings.libraries.clone().unwrap_or_else(Libraries::built_in);
    let own = |all: &[(Kind, Sample)]| -> Vec<Sample> {
        all.iter().filter(|sample| sample.0 == kind).map(|sample| sample.1.clone()).collect()
    };
    about.canaries.extend(own(&libraries.canaries));
    about.anti_canaries.extend(own(&libraries.anti_canaries));
    Box::new(Flows { about, kind, libraries, settings: settings.clone() })
}

impl dyn Detector {
    pub(crate) fn flows(&self) -> Option<&Flows> {
        (self as &dyn Any).downcast_ref()
    }
}

impl Detector for Flows {
    fn about(&self) -> &About {
        &self.about
    }

    fn extent(&self) -> Extent {
        Extent::Project
    }

    fn run(&self, sources: &Sources) -> Detection {
        run(&[self], sources).remove(0)
    }
}

/// One detection for each detector, in their order.
pub fn run(detectors: &[&Flows], sources: &Sources) -> Vec<Detection> {
    let Some(Flows { libraries, settings, .. }) = detectors.first() else { return Vec::new() };
    let graph = Graph::new(sources, &settings.aliases);
    // A flow may start outside the files that were asked for. Tests are no callers.
    let ships = scope::shipped(sources, settings);
    let is_asked = |file: &FileId| sources.in_scope(graph.path(*file));
    let files: Vec<_> = graph.ids().filter(|it| is_asked(it) || ships(graph.path(*it))).collect();
    if !files.iter().any(is_asked) {
        return detectors.iter().map(|_| Detection::new(State::NotApplicable)).collect();
    }
    let options = Options { sanitisers: &settings.sanitisers, finds_guards: false };
    let mut analysis = analyse(&graph, &files, libraries, &options);
    let mut masks = HashMap::new();
    for step in analysis.flows.iter_mut().flat_map(|flow| &mut flow.steps) {
        let mask =
            || Mask::new(&step.file, sources.text(&step.file).unwrap_or_default(), [].into_iter());
        masks.entry(step.file.clone()).or_insert_with(mask).apply(&mut step.text);
    }
    let detection = |detector: &&Flows| {
        let reads =
            |file: &FileId| is_asked(file) && detector.about.files.is_match(graph.path(*file));
        let files_scanned = files.iter().filter(|file| reads(file)).count();
        if files_scanned == 0 {
            return Detection::new(State::NotApplicable);
        }
        let faults = analysis.faults.iter().filter(|fault| {
            fault.file.as_ref().is_none_or(reads) && fault.kind.is_none_or(|it| it == detector.kind)
        });
        let faults: Vec<_> = faults.map(|fault| fault.why.clone()).collect();
        let flows = analysis.flows.iter().filter(|flow| {
            let is_harmless = !flow.origin.is_remote() && sources.is_helper(&flow.steps[0].file);
            flow.kind == detector.kind
                && !is_harmless
                && flow.steps.iter().any(|step| sources.in_scope(&step.file))
        });
        let findings = flows.filter_map(|flow| detector.finding(flow)).collect();
        Detection { files_scanned, findings, ..Detection::new(State::after(&faults)) }
    };
    let mut detections: Vec<_> = detectors.iter().map(detection).collect();
    // They hold for every kind, and are said once.
    detections[0].notes = notes(&graph, sources, files.into_iter().filter(is_asked));
    detections
}

fn notes(graph: &Graph, sources: &Sources, files: impl Iterator<Item = FileId>) -> Vec<String> {
    let whole = files.filter(|_| !sources.is_excerpt());
    let unresolved: Vec<_> = whole.flat_map(|file| graph.unresolved(file)).collect();
    let imports = unresolved.first().map(|Unresolved { file, line, specifier }| {
        let count = counted(unresolved.len() as u64, "unresolved import");
        format!(
            "no flow of any kind was followed through {count}, such as `{specifier}` at \
             {file}:{line}; say where they lead with --alias"
        )
    });
    let rust = sources.scope().filter(|path| Ecosystem::of(path) == Some(Ecosystem::Rust)).count();
    let rust = (rust > 0).then(|| {
        format!("no flow of any kind was sought in {}", counted(rust as u64, "Rust file"))
    });
    imports.into_iter().chain(rust).collect()
}

impl Flows {
    fn finding(&self, flow: &Flow) -> Option<Finding> {
        let sink = flow.steps.last().filter(|sink| self.about.files.is_match(&sink.file))?;
        let detail = flow.detail.as_ref().map(|it| format!(", and {it}")).unwrap_or_default();
        let (source, origin) = (&flow.steps[0].text, flow.origin.describe());
        let text = format!("`{source}`, from {origin}, reaches {}{detail}", flow.sink);
        let most = if flow.origin.is_remote() { Severity::Critical } else { Severity::Medium };
        Some(Finding {
            severity: self.about.severity.min(most),
            cwe: Some(format!("CWE-{}", flow.kind.cwe())),
            flow: flow.steps.clone(),
            ..self.about.finding(&sink.file, sink.line, text)
        })
    }
}
