//! Digests of a file's parts, by which a later run can tell what an edit has touched.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use incisor_host::Secrets;
use incisor_model::{Parts, Span, source_text};
use incisor_protocol::SourceFile;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::format::Header;

/// By the path from the tree's root.
pub(super) type Shapes = BTreeMap<String, Shape>;

/// How files are divided into parts, which depends on their language.
pub struct Division<'a> {
    /// From the project's root.
    pub test_files: &'a [String],
    /// Is given a file's path and text, and whether it is a test file.
    pub parts: fn(&str, &str, bool) -> Option<Parts>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Shape {
    /// The file's digest in the header, when this was taken.
    pub of: String,
    frame: String,
    bodies: Vec<String>,
    /// Each one's title and digest.
    tests: Vec<(Option<String>, String)>,
    pub mentions: Vec<String>,
}

/// A change that leaves a file's frame as it was.
pub(super) struct Edit<'a> {
    /// By position.
    pub bodies: Vec<u32>,
    /// The titles of tests. One that was edited is both removed and added.
    pub removed: Vec<Option<&'a str>>,
    pub added: Vec<&'a str>,
    pub kept: Vec<&'a str>,
}

/// A mutated file, as it was planned.
pub(super) struct Source {
    /// From the tree's root.
    pub path: String,
    text: blake3::Hash,
    divided: Option<(Parts, Shape)>,
}

fn short(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}

impl Shape {
    fn new(of: &str, text: &str, parts: &Parts, secrets: &Secrets) -> Self {
        let bodies = parts.bodies.iter().map(|it| (it.span, "\0"));
        let mut cuts = Vec::from_iter(bodies.chain(parts.tests.iter().map(|it| (it.span, ""))));
        cuts.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut frame, mut done) = (String::new(), 0);
        for (span, mark) in cuts {
            frame.extend([&text[done..span.start as usize], mark]);
            done = span.end as usize;
        }
        frame += text[done..].trim_end();
        let redact = |text: &String| secrets.redact(text.clone());
        let digest = |span: Span| short(text[span.range()].trim());
        Self {
            of: of.into(),
            frame: short(&frame),
            bodies: parts.bodies.iter().map(|it| digest(it.span)).collect(),
            tests: (parts.tests.iter())
                .map(|it| (it.title.as_ref().map(redact), digest(it.span)))
                .collect(),
            mentions: parts.mentions.iter().map(redact).collect(),
        }
    }

    pub fn edit_to<'a>(&'a self, now: &'a Self) -> Option<Edit<'a>> {
        if self.frame != now.frame {
            return None;
        }
        let pairs = (0..).zip(self.bodies.iter().zip(&now.bodies));
        let bodies = pairs.filter(|(_, (then, now))| then != now).map(|(at, _)| at).collect();
        // Tests that have changed places count as edited.
        let (mut removed, mut added, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        let mut rest = &now.tests[..];
        for test in &self.tests {
            let Some(at) = rest.iter().position(|it| it == test) else {
                removed.push(test.0.as_deref());
                continue;
            };
            added.extend(rest[..at].iter().flat_map(|it| it.0.as_deref()));
            kept.extend(test.0.as_deref());
            rest = &rest[at + 1..];
        }
        added.extend(rest.iter().flat_map(|it| it.0.as_deref()));
        Some(Edit { bodies, removed, added, kept })
    }
}

impl Source {
    /// The position of the body that holds `span`.
    pub fn body_around(&self, span: Span) -> Option<u32> {
        let bodies = &self.divided.as_ref()?.0.bodies;
        let at = bodies.partition_point(|it| it.span.start <= span.start).checked_sub(1)?;
        bodies[at].span.contains(span).then_some(at as u32)
    }

    /// The position of the body that begins with `span`.
    pub fn body_opened_by(&self, span: Span) -> Option<u32> {
        let bodies = &self.divided.as_ref()?.0.bodies;
        self.body_around(span).filter(|&at| bodies[at as usize].openings.contains(&span))
    }

    /// Names where `span` is, in a way that no edit to another part changes.
    pub fn place_of(&self, span: Span) -> String {
        let Some((parts, shape)) = &self.divided else { return format!("{} {span:?}", self.text) };
        let length = span.end - span.start;
        if let Some(at) = self.body_around(span) {
            let offset = span.start - parts.bodies[at as usize].span.start;
            return format!("{at} {} {offset} {length}", shape.bodies[at as usize]);
        }
        let before = parts.bodies.partition_point(|it| it.span.end <= span.start);
        let from = before.checked_sub(1).map_or(0, |at| parts.bodies[at].span.end);
        format!("{before} {} {} {length}", shape.frame, span.start - from)
    }
}

/// The shapes of the mutated files, of the test files, and of those that had one before.
pub(super) fn survey(
    root: &Path,
    now: &Header,
    known: &Shapes,
    files: &[SourceFile],
    division: &Division<'_>,
    secrets: &Secrets,
) -> (Shapes, HashMap<String, Source>) {
    let read = |path: &str| std::fs::read(root.join(path)).ok().map(|it| source_text(&it));
    let divide = |path: &str, text: &str, is_of_tests| {
        let parts = (division.parts)(path, text, is_of_tests)?;
        let shape = Shape::new(now.files.get(path)?, text, &parts, secrets);
        Some((parts, shape))
    };
    let source = |file: &SourceFile| {
        let path = now.in_tree(&file.path);
        // The owner may have saved it since it was planned.
        let text = read(&path).filter(|it| *it == file.text);
        let divided = text.and_then(|text| divide(&path, &text, false));
        (file.path.clone(), Source { path, text: blake3::hash(file.text.as_bytes()), divided })
    };
    let sources: HashMap<_, _> = files.par_iter().map(source).collect();

    let mut others: BTreeMap<String, bool> = known.keys().map(|it| (it.clone(), false)).collect();
    others.extend(division.test_files.iter().map(|it| (now.in_tree(it), true)));
    for source in sources.values() {
        others.remove(&source.path);
    }
    let other = |(path, is_of_tests): (String, bool)| {
        let same = known.get(&path).filter(|it| now.files.get(&path) == Some(&it.of)).cloned();
        let shape = same.or_else(|| Some(divide(&path, &read(&path)?, is_of_tests)?.1))?;
        Some((path, shape))
    };
    let mut shapes: Shapes = others.into_par_iter().filter_map(other).collect();
    let own = |it: &Source| Some((it.path.clone(), it.divided.as_ref()?.1.clone()));
    shapes.extend(sources.values().filter_map(own));
    (shapes, sources)
}

#[cfg(test)]
mod tests;
