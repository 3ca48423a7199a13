//! Categories: search patterns in `<id>.json`, and in `<id>.md` the rule that judges their matches.

mod folders;
mod guide;
mod seed;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use incisor_model::Globs;
use incisor_model::{Band, Severity};
use serde::Deserialize;

use crate::{About, Sample};
pub(crate) use folders::{built_in, own};
pub use guide::{Example, Guide};
pub use seed::Seed;

const VERSION: u32 = 1;
static USUAL_FILES: LazyLock<Globs> = LazyLock::new(|| {
    let code = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,py}";
    Globs::new(&[code, "*.{yml,yaml,ini,cfg,conf,dockerfile}", "Dockerfile", "Dockerfile.*"])
        .expect("the tests compile these globs")
});
const USUAL_RESOLUTION: &str = "Make the safe choice the default, and refuse to start without it.";

/// One id in a category folder, usable or not.
#[derive(Debug, Clone)]
pub struct Category {
    /// Its canaries are the examples in languages that it searches.
    pub about: About,
    pub title: String,
    pub guide: Guide,
    pub is_built_in: bool,
    patterns: Vec<String>,
    /// What is wrong with its files, apart from the patterns.
    problems: Vec<String>,
}

impl Category {
    /// Compiles them, which takes a while. Fails with all that keeps the category from running.
    pub fn seeds(&self) -> Result<Vec<Seed>, Vec<String>> {
        let (mut seeds, mut problems) = (Vec::new(), self.problems.clone());
        for pattern in &self.patterns {
            match Seed::compile(pattern) {
                Ok(seed) => seeds.push(seed),
                Err(why) => problems.push(format!("{}: {why}", self.about.origin)),
            }
        }
        if problems.is_empty() { Ok(seeds) } else { Err(problems) }
    }

    /// Those that compile, whatever else is wrong with the category.
    pub fn usable_seeds(&self) -> Vec<Seed> {
        self.patterns.iter().filter_map(|it| Seed::compile(it).ok()).collect()
    }
}

/// Other keys are left alone: the same files may serve other tools.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Definition {
    version: Option<serde_json::Value>,
    id: Option<String>,
    title: Option<String>,
    seeds: Vec<String>,
    class: Option<String>,
    severity: Option<Severity>,
    files: Vec<String>,
    resolution: Option<String>,
}

/// Reads one folder. `files` holds each file's text, or why it has none, by its name.
fn read(
    domain: &str,
    folder: &str,
    files: &BTreeMap<String, Result<String, String>>,
) -> Vec<Category> {
    let file = |id: &str, extension: &str| {
        let found = files.iter().find(|(name, _)| stem(name, extension) == Some(id));
        let text = found.map_or(Err("it is missing"), |(_, it)| it.as_deref().map_err(|it| &**it));
        text.map(|text| text.trim_start_matches('\u{feff}'))
    };
    // Other Markdown, such as a README, is no half of a category.
    let has_rule = |id: &&str| {
        let is_guide = |it: Guide| it.report_when.is_some() || !it.vulnerable.is_empty();
        !id.eq_ignore_ascii_case("readme") && file(id, "md").map(Guide::parse).is_ok_and(is_guide)
    };
    let names = files.keys().filter(|name| !name.starts_with('.'));
    let ids: BTreeSet<_> =
        names.filter_map(|name| stem(name, "json").or(stem(name, "md").filter(has_rule))).collect();
    let read =
        |id| assemble(domain, &format!("{folder}/{id}"), id, file(id, "json"), file(id, "md"));
    ids.into_iter().map(read).collect()
}

fn stem<'a>(name: &'a str, extension: &str) -> Option<&'a str> {
    name.rsplit_once('.').filter(|(_, it)| it.eq_ignore_ascii_case(extension)).map(|(stem, _)| stem)
}

fn assemble(
    domain: &str,
    stem: &str,
    id: &str,
    json: Result<&str, &str>,
    markdown: Result<&str, &str>,
) -> Category {
    let mut problems = Vec::new();
    let mut blame =
        |extension: &str, why: &str| problems.push(format!("{stem}.{extension}: {why}"));
    let definition = json.map_err(String::from).and_then(|json| define(id, json));
    let definition = definition.inspect_err(|why| blame("json", why)).unwrap_or_default();
    let files = match &definition.files[..] {
        [] => Ok(USUAL_FILES.clone()),
        own => Globs::new(own),
    };
    let files = files.inspect_err(|why| blame("json", &why.message)).unwrap_or_default();

    let guide = markdown.inspect_err(|why| blame("md", why)).map(Guide::parse).unwrap_or_default();
    for (rule, name) in [(&guide.report_when, "Report"), (&guide.skip_when, "Skip")] {
        if rule.is_none() && markdown.is_ok() {
            blame("md", &format!("add a line that starts with **{name} when:**"));
        }
    }
    let samples = |examples: &[Example]| -> Vec<Sample> {
        let named = examples.iter().filter_map(|it| Some((file_name(&it.language)?, &it.code)));
        let searched = named.filter(|(name, _)| files.is_match(name));
        searched.map(|(name, code)| Sample::from([(name, code.clone())])).collect()
    };
    let about = About {
        id: id.into(),
        domain: domain.into(),
        class: definition.class.unwrap_or("S16".into()),
        band: Band::Orchestrated,
        severity: definition.severity.unwrap_or(Severity::High),
        resolution: definition.resolution.unwrap_or(USUAL_RESOLUTION.into()),
        canaries: samples(&guide.vulnerable),
        anti_canaries: samples(&guide.secure),
        files,
        origin: format!("{stem}.json"),
    };
    let title = definition.title.or(guide.heading.clone()).unwrap_or(id.into());
    Category { about, title, guide, is_built_in: false, patterns: definition.seeds, problems }
}

fn define(id: &str, json: &str) -> Result<Definition, String> {
    let definition: Definition = serde_json::from_str(json).map_err(|error| error.to_string())?;
    let version = definition.version.as_ref().and_then(serde_json::Value::as_u64);
    match &definition.id {
        _ if version > Some(VERSION.into()) => Err("it is for a newer incisor; upgrade".into()),
        Some(other) if !other.trim().eq_ignore_ascii_case(id) => {
            Err(format!("its id is `{other}`; make the id and the file's name agree"))
        }
        _ if definition.seeds.is_empty() => Err("it has no `seeds`; add a pattern".into()),
        _ => Ok(definition),
    }
}

/// A neutral name for an example, from its fence's language.
fn file_name(language: &str) -> Option<String> {
    let extension = match language {
        "" => return None,
        "dockerfile" | "docker" => return Some("Dockerfile".into()),
        "javascript" => "js",
        "typescript" => "ts",
        "python" => "py",
        "rust" => "rs",
        "ruby" => "rb",
        other => other,
    };
    let is_plain = extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_plain.then(|| format!("src/app.{extension}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULE: &str = "# A\n**Report when:** x\n**Skip when:** y\n";

    fn folder(files: &[(&str, &str)]) -> Vec<Category> {
        let files = files.iter().map(|(name, text)| (name.to_string(), Ok(text.to_string())));
        read("security", "c", &files.collect())
    }

    #[test]
    fn each_broken_category_is_kept_with_its_problem() {
        let categories = folder(&[
            ("README.md", RULE),
            ("a.json", "\u{feff}{\"id\": \"a\", \"seeds\": [\"x\"], \"other\": 1}"),
            ("a.MD", RULE),
            ("b.json", r#"{"seeds": ["x", "("]}"#),
            ("b.md", RULE),
            ("c.md", RULE),
            ("d.json", r#"{"seeds": ["x"]}"#),
            ("d.md", "**Report when:** x"),
            ("e.json", r#"{"version": 2, "seeds": ["x"]}"#),
            ("e.md", RULE),
        ]);
        let problems: Vec<_> =
            categories.iter().map(|it| it.seeds().err().unwrap_or_default().join("; ")).collect();
        let expected = [
            "",
            "c/b.json: `(` is not a valid pattern: unclosed group",
            "c/c.json: it is missing",
            "c/d.md: add a line that starts with **Skip when:**",
            "c/e.json: it is for a newer incisor; upgrade",
        ];
        assert_eq!(problems, expected);
    }

    #[test]
    fn built_in_seeds_are_portable_and_match_each_vulnerable_example() {
        let categories = built_in();
        assert_eq!(categories.len(), 6);
        for category in categories {
            let (seeds, Category { about, title, guide, .. }) =
                (category.seeds().unwrap(), category);
            assert_eq!(Some(title), guide.heading);
            assert!(seeds.iter().all(|seed| seed.unportable.is_none()), "{}", about.id);
            assert!(about.canaries.len() >= 3 && about.anti_canaries.len() >= 3, "{}", about.id);
            for example in guide.vulnerable {
                assert!(seeds.iter().any(|seed| seed.matches(&example.code)), "{example:?}");
            }
        }
    }
}
