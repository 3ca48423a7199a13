//! The page of operators. Each example is what the operator really makes of a line of code.

use std::collections::BTreeSet;

use incisor_syntax::{Options, mutations, operator_names, security_mutations};
use serde::Deserialize;

use super::{quoted, table};

const INTRODUCTION: &str = "\
# Operators

An operator is a rule that proposes small edits to your code, and each edit is one mutant. The tables
show what each operator makes of a piece of code. To switch one off, name it in the configuration:

```toml
[mutate]
exclude-operators = [\"StringLiteral\"]
```

";

#[derive(Deserialize)]
struct Samples {
    family: Vec<Family>,
}

#[derive(Deserialize)]
struct Family {
    title: String,
    about: String,
    file: String,
    /// What a sample needs round it in order to parse. `CODE` marks its place.
    frame: String,
    /// The operator, some code that it edits, and what else it does.
    samples: Vec<(String, String, String)>,
}

impl Family {
    /// Each mutant of `code`, with its operator.
    fn mutants(&self, code: &str) -> Vec<(&'static str, String)> {
        let (before, after) = self.frame.split_once("CODE").unwrap();
        let (text, options) = (format!("{before}{code}{after}"), Options::default());
        let mut all = mutations(&self.file, &text, &options)
            .unwrap_or_else(|error| panic!("{code}: {error:?}"));
        let security = security_mutations(&self.file, &text, &options, &[]).unwrap();
        all.extend(security.into_iter().map(|found| found.mutation));
        let edits = all.iter().filter_map(|mutation| {
            let edited = mutation.span.splice(&text, &mutation.replacement);
            Some((mutation.operator, edited.strip_prefix(before)?.strip_suffix(after)?.to_owned()))
        });
        edits.collect()
    }

    fn row(&self, (operator, code, remark): &(String, String, String)) -> [String; 4] {
        let one_line = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
        let own = self.mutants(code).into_iter().filter(|(name, _)| name == operator);
        let edits: Vec<_> = own.map(|(_, edited)| quoted([one_line(&edited)])).collect();
        assert!(!edits.is_empty(), "{operator} makes nothing of `{code}` in {}", self.file);
        [quoted([operator]), quoted([one_line(code)]), edits.join("<br>"), remark.clone()]
    }
}

fn families() -> Vec<Family> {
    toml::from_str::<Samples>(include_str!("operators.toml")).unwrap().family
}

pub fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for family in families() {
        page += &format!("## {}\n\n{}\n\n", family.title, family.about.trim());
        let rows = family.samples.iter().map(|sample| family.row(sample));
        page += &table(["Operator", "Code", "Its mutants", "Also"], rows);
    }
    page
}

#[test]
fn every_operator_has_a_sample() {
    let samples = families().into_iter().flat_map(|family| family.samples);
    let shown: BTreeSet<_> = samples.map(|(operator, ..)| operator).collect();
    let missing: Vec<_> =
        operator_names().into_iter().filter(|name| !shown.contains(*name)).collect();
    assert!(missing.is_empty(), "add {missing:?} to crates/cli/src/reference/operators.toml");
}
