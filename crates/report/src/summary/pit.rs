//! PIT's `mutations.xml`. It names classes, so paths start at the source folder.

use incisor_model::{Result, Status};
use roxmltree::Node;

use super::{Placed, Sink};
use crate::document::Document;

/// The XML parser recurses for each level.
const DEEPEST: usize = 128;

pub(super) fn read(document: &Document<'_>, sink: &mut Sink<'_>) -> Result<()> {
    if is_too_deep(&document.text) {
        return Err(document.malformed(&format!("its XML nests more than {DEEPEST} levels deep")));
    }
    let xml = roxmltree::Document::parse(document.text.trim_start())
        .map_err(|error| document.malformed(&error.to_string()))?;
    if !xml.root_element().has_tag_name("mutations") {
        return Err(document.malformed("its XML does not start with <mutations>"));
    }
    sink.summary.has_short_paths = true;
    for mutation in xml.root_element().children().filter(|node| node.has_tag_name("mutation")) {
        let (Some(status), Some(file)) =
            (mutation.attribute("status"), text_of(mutation, "sourceFile"))
        else {
            let at = xml.text_pos_at(mutation.range().start);
            return Err(document.malformed_at(
                at.row as usize,
                at.col as usize,
                "this <mutation> lacks a status or a <sourceFile>",
            ));
        };
        let package = text_of(mutation, "mutatedClass").and_then(|class| class.rsplit_once('.'));
        let path = package.map_or(file.to_owned(), |(package, _)| {
            format!("{}/{file}", package.replace('.', "/"))
        });
        let known = match status.to_uppercase().as_str() {
            "TIMED_OUT" | "MEMORY_ERROR" => Some(Status::Timeout),
            "NON_VIABLE" => Some(Status::CompileError),
            "RUN_ERROR" => Some(Status::RuntimeError),
            "STARTED" | "NOT_STARTED" => Some(Status::Pending),
            "EQUIVALENT" => Some(Status::Ignored),
            _ => Status::named(status),
        };
        let line = text_of(mutation, "lineNumber").and_then(|it| it.parse().ok());
        let class = text_of(mutation, "mutator").and_then(|it| it.rsplit('.').next());
        let placed = line.map(|line| Placed {
            operator: class.unwrap_or_default(),
            description: text_of(mutation, "description"),
            ..Placed::on_line(line)
        });
        sink.place(&path, known.map_or(status, |known| known.name()), placed);
    }
    Ok(())
}

fn text_of<'a>(parent: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    parent.children().find(|node| node.has_tag_name(tag))?.text().map(str::trim)
}

fn is_too_deep(xml: &str) -> bool {
    let mut depth = 0usize;
    let mut rest = xml;
    while let Some((_, tag)) = rest.split_once('<') {
        let openings = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>"), ("!", ">"), ("/", ">")];
        if let Some((start, end)) = openings.into_iter().find(|(start, _)| tag.starts_with(start)) {
            depth = depth.saturating_sub(usize::from(start == "/"));
            rest = tag[start.len()..].split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        let mut quote = None;
        let ends_tag = |it: char| {
            if matches!(it, '"' | '\'') && quote.is_none_or(|open| open == it) {
                quote = quote.xor(Some(it));
            }
            it == '>' && quote.is_none()
        };
        let (inside, after) = tag.split_once(ends_tag).unwrap_or((tag, ""));
        depth += usize::from(!inside.ends_with('/'));
        if depth > DEEPEST {
            return true;
        }
        rest = after;
    }
    false
}
