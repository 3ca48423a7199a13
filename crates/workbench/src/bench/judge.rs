//! Decides whether findings point at a cell's defect: the right class, at the right place.

use std::path::Path;

use incisor_model::bench::Flags;
use incisor_project::{Graph, decode};
use incisor_scan::Sources;
use incisor_scan::taxonomy::Taxonomy;

use super::blind::Side;
use crate::cells::{Cell, Lines};

/// How many lines from the faulty ones a finding may be: anywhere, and in their own function.
const NEAR: u32 = 5;
const NEAR_IN_FUNCTION: u32 = 40;
/// A longer finding, such as one on a whole file, is at its first line only.
const LONGEST_FINDING: u32 = 50;

/// A finding, by the cell's own paths.
#[derive(Debug, Clone)]
pub struct Sighting {
    pub class: String,
    pub file: String,
    pub line: u32,
    pub end_line: Option<u32>,
    /// The places on its way to the defect.
    pub steps: Vec<(String, u32)>,
}

pub struct Judge<'a> {
    cell: &'a Cell,
    taxonomy: &'a Taxonomy,
    /// `None` if the label names none of the cell's files.
    pub file: Option<&'a str>,
    /// Empty if the label does not say.
    pub faulty: Vec<Lines>,
    sides: [Sources; 2],
}

impl<'a> Judge<'a> {
    pub fn new(cell: &'a Cell, taxonomy: &'a Taxonomy) -> Self {
        let sides = Side::BOTH.map(|side| {
            let empty = Sources::new(Path::new(""), Vec::new(), Default::default());
            side.of(cell).iter().fold(empty, |all, (path, it)| all.with_text(path, &decode(it)))
        });
        let file = file_meant(&cell.canonical.file, cell.vuln.keys());
        let length = file.and_then(|it| sides[0].text(it).ok()).map_or(0, |it| it.lines().count());
        // Where a cell is cut from a longer file, its label may still count that file's lines.
        let mut faulty = cell.canonical.faulty_lines();
        faulty.retain(|&(first, _)| first as usize <= length + 1);
        Self { cell, taxonomy, file, faulty, sides }
    }

    pub fn is_its_class(&self, class: &str) -> bool {
        self.taxonomy.id(class).eq_ignore_ascii_case(self.taxonomy.id(&self.cell.canonical.class))
    }

    pub fn text(&self, side: Side, file: &str) -> &str {
        self.sides[side as usize].text(file).unwrap_or_default()
    }

    /// A finding away from the defect that both sides share is about something else. Any other
    /// finding of the class on the safe side is a false alarm, wherever the fix moved the code.
    pub fn flags(&self, vulnerable: &[Sighting], safe: &[Sighting]) -> Flags {
        let graphs = self.sides.each_ref().map(|it| Graph::new(it, &[]));
        let code_at = |side: Side, it: &Sighting| {
            let line = self.text(side, &it.file).lines().nth(it.line.saturating_sub(1) as usize);
            let label = &self.cell.canonical;
            let file = if it.file == label.fixed_file() { &label.file } else { &it.file };
            (file.clone(), graphs[side as usize].enclosing(&it.file, it.line), line.map(str::trim))
        };
        let of_class = |it: &&Sighting| self.is_its_class(&it.class);
        let mut alarms: Vec<_> =
            safe.iter().filter(of_class).map(|it| code_at(Side::Safe, it)).collect();
        let mut is_found = false;
        for it in vulnerable.iter().filter(of_class) {
            if self.is_at_defect(it, &graphs[0]) {
                is_found = true;
            } else if let Some(twin) =
                alarms.iter().position(|at| *at == code_at(Side::Vulnerable, it))
            {
                alarms.swap_remove(twin);
            } else {
                is_found |= self.is_at_cause(it);
            }
        }
        Flags { vulnerable: is_found, safe: !alarms.is_empty() }
    }

    /// How findings that missed came close.
    pub fn near_miss(&self, vulnerable: &[Sighting]) -> Option<String> {
        let graph = Graph::new(&self.sides[0], &[]);
        let is_placed = |it: &&Sighting| !self.faulty.is_empty() && self.is_at_defect(it, &graph);
        let other_class = |it: &Sighting| format!("it flags the place as {}", it.class);
        let elsewhere = |it: &Sighting| format!("it flags the class at {}:{}", it.file, it.line);
        (vulnerable.iter().find(is_placed).map(other_class))
            .or_else(|| vulnerable.iter().find(|it| self.is_its_class(&it.class)).map(elsewhere))
    }

    fn is_at_defect(&self, it: &Sighting, graph: &Graph) -> bool {
        let last = it.end_line.filter(|&end| end > it.line && end - it.line <= LONGEST_FINDING);
        let is_near = |&(first, end): &Lines| {
            let distance =
                first.saturating_sub(last.unwrap_or(it.line)).max(it.line.saturating_sub(end));
            let nearest = it.line.max(first).min(end);
            match [it.line, nearest].map(|line| graph.enclosing(&it.file, line)) {
                _ if distance == 0 => true,
                [Some(here), Some(there)] => here == there && distance <= NEAR_IN_FUNCTION,
                _ => distance <= NEAR,
            }
        };
        self.file.is_none_or(|file| file == it.file)
            && (self.faulty.is_empty() || self.faulty.iter().any(is_near))
    }

    /// At a definition that the defect depends on, or with the defect on its path.
    fn is_at_cause(&self, it: &Sighting) -> bool {
        let holds = |ranges: &[Lines], line| ranges.iter().any(|it| (it.0..=it.1).contains(&line));
        let mut definitions = self.cell.canonical.depends_on.iter();
        definitions.any(|at| at.file == it.file && holds(&at.lines, it.line))
            || it
                .steps
                .iter()
                .any(|(file, line)| self.file == Some(file) && holds(&self.faulty, *line))
    }
}

/// The one of `paths` that `written` is, or is a longer or shorter way to.
pub fn file_meant<'p>(written: &str, paths: impl Iterator<Item = &'p String>) -> Option<&'p str> {
    let ends_with =
        |long: &str, end: &str| long.strip_suffix(end).is_some_and(|it| it.ends_with('/'));
    let alike =
        paths.filter(|it| *it == written || ends_with(written, it) || ends_with(it, written));
    alike.min_by_key(|it| it.len().abs_diff(written.len())).map(String::as_str)
}

#[cfg(test)]
pub(super) mod tests {
    use incisor_model::bench::CellVerdict::{self, *};
    use serde_json::{Value, json};

    use super::*;

    /// Of class S4, about `a.js`, but for what `label` says.
    pub fn cell(label: Value, vuln: &[(&str, &str)], safe: &[(&str, &str)]) -> Cell {
        let mut keys = json!({"id": "one", "class": "S4", "band": 3, "file": "a.js"});
        keys.as_object_mut().unwrap().extend(label.as_object().unwrap().clone());
        let [vuln, safe] = [vuln, safe]
            .map(|it| it.iter().map(|&(path, text)| (path.into(), text.into())).collect());
        Cell { canonical: serde_json::from_value(keys).unwrap(), vuln, safe, built_in: false }
    }

    /// `find` is on lines 1 to 10 with the defect on line 9, and `other` on lines 11 to 13. The fix
    /// adds two lines at the top. Findings are written `class file line`.
    fn verdict(label: Value, vulnerable: &[&str], safe: &[&str]) -> CellVerdict {
        let code = format!(
            "function find(id) {{\n{}  run(id);\n}}\nfunction other() {{\n  run(1);\n}}\n",
            "  log();\n".repeat(7)
        );
        let (fixed, helper) = (format!("\n\n{code}"), ("b.js", "const raw = true;"));
        let cell = cell(label, &[("a.js", &code), helper], &[("a.js", &fixed), helper]);
        let sighting = |it: &&str| {
            let [class, file, line] = it.split(' ').collect::<Vec<_>>()[..] else { panic!("{it}") };
            let (class, file, line) = (class.into(), file.into(), line.parse().unwrap());
            Sighting { class, file, line, end_line: None, steps: Vec::new() }
        };
        let [vulnerable, safe] =
            [vulnerable, safe].map(|it| it.iter().map(sighting).collect::<Vec<_>>());
        Judge::new(&cell, &Taxonomy::default()).flags(&vulnerable, &safe).verdict()
    }

    #[test]
    fn a_catch_needs_the_right_class_in_the_faulty_function() {
        for (finding, due) in [
            ("S4 a.js 9", Caught),
            ("cwe-89 a.js 1", Caught),
            ("S14 a.js 9", Missed),
            ("S4 a.js 12", Missed),
            ("S4 b.js 9", Missed),
        ] {
            assert_eq!(verdict(json!({"line": 9}), &[finding], &[]), due, "{finding}");
        }
    }

    #[test]
    fn a_finding_on_the_fixed_code_spoils_a_catch_and_a_shared_one_elsewhere_does_not() {
        let judged = |vulnerable, safe| verdict(json!({"line": 9}), vulnerable, safe);
        assert_eq!(judged(&["S4 a.js 9"], &["S4 a.js 11"]), BothSides);
        assert_eq!(judged(&["S4 a.js 9"], &["S4 a.js 14"]), BothSides);
        assert_eq!(judged(&[], &["S4 a.js 11"]), SafeSideOnly);
        assert_eq!(judged(&["S4 a.js 9", "S4 a.js 12"], &["S4 a.js 14", "S5 a.js 11"]), Caught);
    }

    #[test]
    fn without_a_usable_line_the_place_is_the_file() {
        for line in [0, 900] {
            assert_eq!(verdict(json!({"line": line}), &["S4 a.js 12"], &[]), Caught);
            assert_eq!(verdict(json!({"line": line}), &["S4 b.js 1"], &[]), Missed);
        }
    }

    #[test]
    fn a_finding_on_a_definition_counts_only_if_the_fix_ends_it() {
        let label = json!({"line": 9, "depends_on": [{"file": "b.js", "lines": [[1, 1]]}]});
        assert_eq!(verdict(label.clone(), &["S4 b.js 1"], &[]), Caught);
        assert_eq!(verdict(label, &["S4 b.js 1"], &["S4 b.js 1"]), Missed);
    }
}
