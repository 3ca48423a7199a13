//! The files, by how many of their mutants went unnoticed.

use std::cmp::Reverse;
use std::collections::HashMap;

use incisor_model::Tallies;

use super::Results;
use super::parts::*;
use super::viewer::{Links, fragment};
use crate::gaps::Gaps;
use crate::markup::{Markup, markup};

const SHOWN: usize = 6;

pub fn section(results: &Results, gaps: &Gaps<'_>) -> Markup {
    let mut files = Vec::from_iter(results.trusted_summary().into_iter().flat_map(|it| &it.files));
    if files.is_empty() {
        return Markup::default();
    }
    files.sort_by_key(|(_, tallies)| Reverse(tallies.undetected()));
    let mut counts = HashMap::<_, usize>::new();
    gaps.0.iter().for_each(|it| *counts.entry(it.path).or_default() += 1);
    let links = Links::new(results);
    let row = |&(path, it): &(&String, &Tallies)| {
        let gaps = match counts.get(path.as_str()) {
            Some(count) => markup!(r##"<a href="#gaps/{}">{}</a>"##, fragment(path), count),
            None if results.has_placed_verdicts() && it.score().is_some() => plain(0),
            None => plain("–"),
        };
        [links.to_file(path), meter(it, None), plain(it.detected()), plain(it.undetected()), gaps]
    };
    let rows = |files: &[_]| {
        table(["File", "Score", "#Noticed", "#Unnoticed", "#Gaps"], files.iter().map(row))
    };
    let (first, rest) = files.split_at(SHOWN.min(files.len()));
    markup!(
        "<section id=\"files\"><h2>Files</h2>{}{}</section>\n",
        rows(first),
        folded("More files", rest.len(), rows(rest)),
    )
}
