//! Searches the files for the rules of several detectors at once.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{AstGrep, Matcher};
use incisor_model::{Finding, LineIndex, Span};
use incisor_syntax::{Dialect, code_blocks, with_plain_types};
use rayon::prelude::*;

use super::Rules;
use super::grammar::grammar;
use super::rule::{Body, Rule};
use crate::production::{is_set_for_production, setting_on};
use crate::{Detection, Sources, State};

/// Matching recurses on the tree. This is address space only, and ample for `DEEPEST`.
const STACK: usize = 256 << 20;
const DEEPEST: usize = 4000;
const LARGEST: usize = 32 << 20;
/// For one detector on one file. Some rules take time that grows with the square of its size.
const PATIENCE: Duration = Duration::from_secs(30);

/// One detection for each detector, in their order.
pub fn run(detectors: &[&Rules], sources: &Sources) -> Vec<Detection> {
    let mut readers: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut detections = Vec::new();
    for (at, detector) in detectors.iter().enumerate() {
        let mut files = sources.matching(&detector.about.files);
        let state = if files.is_empty() { State::NotApplicable } else { State::Ran };
        files.retain(|path| !(detector.is_production_only && sources.is_helper(path)));
        detections.push(Detection { files_scanned: files.len(), ..Detection::new(state) });
        files.into_iter().for_each(|path| readers.entry(path).or_default().push(at));
    }
    let readers = Vec::from_iter(readers);
    if readers.is_empty() {
        return detections;
    }

    let search =
        |(path, readers): &(&str, Vec<usize>)| Search::file(detectors, readers, path, sources);
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK).build();
    let results: Vec<Results> = match pool {
        Ok(pool) => pool.install(|| readers.par_iter().with_max_len(1).map(search).collect()),
        Err(error) => {
            let faults =
                (0..detectors.len()).map(|at| (at, format!("cannot start threads: {error}")));
            vec![Results { faults: faults.collect(), ..Results::default() }]
        }
    };
    let mut faults = vec![Vec::new(); detectors.len()];
    for result in results {
        result.findings.into_iter().for_each(|(at, it)| detections[at].findings.push(it));
        result.notes.into_iter().for_each(|(at, it)| detections[at].notes.push(it));
        result.faults.into_iter().for_each(|(at, it)| faults[at].push(it));
    }
    for (detection, mut faults) in
        detections.iter_mut().zip(faults).filter(|(it, _)| it.files_scanned > 0)
    {
        faults.sort();
        faults.dedup();
        detection.state = State::after(&faults);
        detection.findings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        detection.notes.sort();
        detection.notes.dedup();
    }
    detections
}

/// Each entry has the index of its detector.
#[derive(Default)]
struct Results {
    findings: Vec<(usize, Finding)>,
    faults: Vec<(usize, String)>,
    notes: Vec<(usize, String)>,
}

struct Search<'a> {
    detectors: &'a [&'a Rules],
    path: &'a str,
    text: &'a str,
    lines: Option<LineIndex<'a>>,
    results: Results,
}

impl<'a> Search<'a> {
    fn file(
        detectors: &'a [&'a Rules],
        readers: &[usize],
        path: &'a str,
        sources: &'a Sources,
    ) -> Results {
        let rules =
            readers.iter().flat_map(|&at| detectors[at].rules.iter().map(move |it| (at, it)));
        let (trees, regexes): (Vec<_>, Vec<_>) = rules
            .filter(|(_, it)| it.applies_to(path))
            .partition(|(_, it)| matches!(it.body, Body::Tree(_)));
        let mut search =
            Self { detectors, path, text: "", lines: None, results: Results::default() };
        match sources.text(path) {
            Ok(text) => search.text = text,
            Err(why) => {
                search.fail(&[trees, regexes].concat(), &why);
                return search.results;
            }
        }
        let lowered = search.text.to_ascii_lowercase();
        for (at, rule) in search.sift(&regexes, &lowered) {
            search.text_for(at, rule);
        }
        if !trees.is_empty()
            && let Err(why) = search.code_for(&trees, &lowered)
        {
            search.fail(&trees, &why);
        }
        let is_overridden = |finding: &Finding| {
            let line = search.text.lines().nth(finding.line as usize - 1).unwrap_or_default();
            setting_on(line).is_some_and(|name| is_set_for_production(sources, path, name))
        };
        let is_python = path.ends_with(".py");
        search.results.findings.retain(|(at, finding)| {
            !(is_python && detectors[*at].is_production_only && is_overridden(finding))
        });
        search.results
    }

    fn text_for(&mut self, at: usize, rule: &Rule) {
        let Body::Text { regex, message } = &rule.body else { return };
        for found in regex.find_iter(self.text).filter(|it| !it.is_empty()) {
            let blank = found.len() - found.as_str().trim_start().len();
            self.report(at, rule, (found.start() + blank % found.len(), found.end()), message);
        }
    }

    /// Every file has its syntax checked, which is quick. Few need the slower tree for rules.
    fn code_for(&mut self, rules: &[(usize, &'a Rule)], lowered: &str) -> Result<(), String> {
        if incisor_host::interrupt::requested() {
            return Err("interrupted".into());
        }
        if self.text.len() > LARGEST {
            return Err(format!("{}: too large to parse, at over {} MB", self.path, LARGEST >> 20));
        }
        let blocks = code_blocks(self.path, self.text).map_err(|error| {
            let why = error.message;
            format!("{}: does not parse: {why}", self.place(error.offset as usize))
        })?;
        for (dialect, span) in blocks {
            let mut rules = rules.to_vec();
            rules.retain(|(_, rule)| rule.dialects().any(|it| it == dialect));
            let rules = self.sift(&rules, &lowered[span.range()]);
            if !rules.is_empty() {
                for gap in self.block_for(&rules, dialect, span, &lowered[span.range()])? {
                    self.gap_for(&rules, dialect, gap, lowered)?;
                }
            }
        }
        Ok(())
    }

    /// The code is valid, so the grammar is behind the language. Each line is tried by itself.
    fn gap_for(
        &mut self,
        rules: &[(usize, &'a Rule)],
        dialect: Dialect,
        gap: Span,
        lowered: &str,
    ) -> Result<(), String> {
        let hidden = self.sift(rules, &lowered[gap.range()]);
        let (first, last) = (self.place(gap.start as usize), self.line(gap.end as usize));
        let note = format!(
            "{first}-{last} is newer than the rules' grammar, and was searched line by line"
        );
        self.results.notes.extend(hidden.iter().map(|&(at, _)| (at, note.clone())));
        let mut end = gap.start;
        for line in self.text[gap.range()].split_inclusive('\n') {
            end += line.len() as u32;
            let span = Span::new(end - line.trim_start().len() as u32, end);
            let rules = self.sift(&hidden, &lowered[span.range()]);
            let known = self.results.findings.len();
            if !rules.is_empty() {
                self.block_for(&rules, dialect, span, &lowered[span.range()])?;
            }
            for found in self.results.findings.split_off(known) {
                if !self.results.findings.contains(&found) {
                    self.results.findings.push(found);
                }
            }
        }
        Ok(())
    }

    /// Returns the stretches of several lines that the grammar could not read.
    fn block_for(
        &mut self,
        rules: &[(usize, &'a Rule)],
        dialect: Dialect,
        span: Span,
        lowered: &str,
    ) -> Result<Vec<Span>, String> {
        let lines = LineIndex::new(lowered);
        let reaches: Vec<_> = rules.iter().map(|(_, rule)| rule.reach(lowered, &lines)).collect();
        let mut by_kind: HashMap<usize, Vec<_>> = HashMap::new();
        for (&(at, rule), reach) in rules.iter().zip(&reaches) {
            let Some(config) = rule.compiled(dialect).map_err(|it| it.message)? else { continue };
            for kind in config.matcher.potential_kinds().iter().flatten() {
                by_kind.entry(kind).or_default().push((at, rule, config, reach));
            }
        }
        let parse = |text: &str| {
            let document = StrDoc::try_new(text, grammar(dialect));
            document.map(AstGrep::doc).map_err(|why| format!("{}: {why}", self.path))
        };
        let mut tree = parse(&self.text[span.range()])?;
        if tree.root().get_inner_node().has_error()
            && let Some(plain) = with_plain_types(dialect, &self.text[span.range()])
        {
            tree = parse(&plain)?;
        }
        let base = span.start as usize;

        // The ends of the nodes that are open, which give the depth without recursion.
        let (mut open, mut candidates, mut gaps) = (Vec::new(), Vec::new(), Vec::<Span>::new());
        for node in tree.root().dfs() {
            let range = node.range();
            open.truncate(open.partition_point(|&end| end > range.start));
            open.push(range.end);
            if open.len() > DEEPEST {
                return Err(format!(
                    "{}: nested too deeply to search",
                    self.place(base + range.start)
                ));
            }
            // The grammar recovers within a line from a new keyword, but a longer gap may hide a match.
            let own = Span::new((base + range.start) as u32, (base + range.end) as u32);
            if node.is_error()
                && node.text().contains('\n')
                && gaps.last().is_none_or(|gap| gap.end <= own.start)
            {
                gaps.push(own);
            }
            candidates.extend(by_kind.get(&node.kind_id().into()).map(|rules| (node, rules)));
        }
        let mut spent = vec![Duration::ZERO; self.detectors.len()];
        for (node, rules) in candidates {
            let line = node.start_pos().line() as u32 + 1;
            for &(at, rule, config, reach) in rules {
                let next = reach.get(reach.partition_point(|it| *it.end() < line));
                if spent[at] > PATIENCE || !next.is_some_and(|it| it.contains(&line)) {
                    continue;
                }
                let started = Instant::now();
                let found = config.matcher.match_node(node.clone());
                spent[at] += started.elapsed();
                if spent[at] > PATIENCE {
                    let why = format!("{}: not searched to its end in {PATIENCE:?}", self.path);
                    self.results.faults.push((at, why));
                }
                if let Some(found) = found {
                    let range = node.range();
                    self.report(
                        at,
                        rule,
                        (base + range.start, base + range.end),
                        &config.get_message(&found),
                    );
                }
            }
        }
        Ok(gaps)
    }

    /// The rules that this text, in lower case, could match.
    fn sift(&mut self, rules: &[(usize, &'a Rule)], lowered: &str) -> Vec<(usize, &'a Rule)> {
        let mut rules = rules.to_vec();
        rules.retain(|&(at, rule)| {
            rule.may_match(lowered).unwrap_or_else(|error| {
                self.results.faults.push((at, error.message));
                false
            })
        });
        rules
    }

    fn report(&mut self, at: usize, rule: &Rule, (start, end): (usize, usize), text: &str) {
        let lines = (self.line(start), self.line(end.saturating_sub(1)));
        let finding = rule.finding(&self.detectors[at].about, self.path, lines, text);
        self.results.findings.push((at, finding));
    }

    fn fail(&mut self, rules: &[(usize, &Rule)], why: &str) {
        self.results.faults.extend(rules.iter().map(|&(at, _)| (at, why.to_owned())));
    }

    fn line(&mut self, offset: usize) -> u32 {
        self.lines.get_or_insert_with(|| LineIndex::new(self.text)).line_of(offset as u32)
    }

    fn place(&mut self, offset: usize) -> String {
        let line = self.line(offset);
        format!("{}:{line}", self.path)
    }
}
