//! The guards that keep untrusted data from a sink, from following it through the whole project.

use std::collections::HashMap;
use std::path::Path;

use incisor_flow::{Libraries, Options, analyse};
use incisor_model::{Kind, Result, Span, Unmeasured};
use incisor_project::{Ecosystem, Files, Graph, Layout};
use incisor_syntax::{FlowGuard, Removal};

use crate::Settings;

/// By file. Their spans are in the text as [`Files`] gives it.
#[derive(Default)]
pub struct Guards(HashMap<String, Vec<FlowGuard>>);

impl Guards {
    /// Those in `paths`.
    pub fn find(
        root: &Path,
        paths: &[&str],
        settings: &Settings,
    ) -> std::result::Result<Self, Unmeasured> {
        let is_followed = |path: &&str| Ecosystem::of(path).is_some_and(|it| it != Ecosystem::Rust);
        if !settings.kinds.contains(&Kind::Security) || !paths.iter().any(is_followed) {
            return Ok(Self::default());
        }
        let unmeasured = |why| Unmeasured {
            path: ".".into(),
            reason: format!("its guards were not all found: {why}"),
        };
        let inputs = || -> Result<_> {
            Ok((Files::list(root)?, Libraries::of_project(root, &settings.detectors)?))
        };
        let (files, libraries) = inputs().map_err(|error| unmeasured(error.message))?;
        let (graph, layout) = (Graph::new(&files, &[]), Layout::new(&files));
        let ecosystems = Ecosystem::ALL
            .map(|it| paths.iter().any(|path| Ecosystem::of(path) == Some(it)).then_some(it));
        let is_read = |path: &str| {
            paths.binary_search(&path).is_ok()
                || ecosystems.contains(&Ecosystem::of(path)) && layout.role(path).ships()
        };
        let read: Vec<_> = graph.ids().filter(|file| is_read(graph.path(*file))).collect();
        let options = Options { sanitisers: &settings.syntax.sanitisers, finds_guards: true };
        let analysis = analyse(&graph, &read, &libraries, &options);
        // A file that does not parse is reported if it is mutated itself.
        if let Some(fault) = analysis.faults.into_iter().find(|fault| fault.file.is_none()) {
            return Err(unmeasured(fault.why));
        }
        let mut all = Self::default();
        for incisor_flow::Guard { file, span, removal, flow } in analysis.guards {
            let consequence = format!("`{}` reaches {}", flow.steps[0].text, flow.sink);
            let guard = FlowGuard { span, removal, cwe: flow.kind.cwe(), consequence };
            all.0.entry(file).or_default().push(guard);
        }
        Ok(all)
    }

    /// With spans in `text`, which still has its byte order mark and its carriage returns.
    pub fn of(&self, path: &str, text: &str) -> Vec<FlowGuard> {
        let Some(guards) = self.0.get(path) else { return Vec::new() };
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let is_kept = |at: &usize| {
            !text.as_bytes()[*at..].starts_with(b"\n") || !text.as_bytes()[..*at].ends_with(b"\r")
        };
        let offsets: Vec<_> = (start..=text.len()).filter(is_kept).collect();
        let moved = |span: Span| {
            let [start, end] = [span.start, span.end].map(|at| offsets.get(at as usize).copied());
            // The file may have been saved again since it was followed.
            text.get(start?..end?)?;
            Some(Span::new(start? as u32, end? as u32))
        };
        let adopt = |guard: &FlowGuard| {
            let removal = match guard.removal {
                Removal::Unwrap(inner) => Removal::Unwrap(moved(inner)?),
                other => other,
            };
            Some(FlowGuard { span: moved(guard.span)?, removal, ..guard.clone() })
        };
        guards.iter().filter_map(adopt).collect()
    }
}
