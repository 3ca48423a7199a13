//! The classes of defect: those of `taxonomy.json`, and a project's own.

use std::path::Path;
use std::sync::LazyLock;

use incisor_model::{Error, Result};
use serde::{Deserialize, Deserializer, de};

use crate::stored::Format;

const FORMAT: Format = Format {
    what: "a taxonomy",
    remedy: r#"Write it like this: {"version": 1, "classes": [{"id": "S17", "title": "LDAP injection", "cwe": [90]}]}"#,
    version: 1,
};
/// In a project's folder of detectors.
const FILE: &str = "taxonomy.json";
/// The `class` of a detector that looks for every kind of defect.
pub(crate) const ANY_CLASS: &str = "any";
/// For a real defect that fits no class.
pub const OTHER_CLASS: &str = "other";

static BUILT_IN: LazyLock<Taxonomy> = LazyLock::new(|| {
    let it: Written =
        serde_json::from_str(include_str!("../taxonomy.json")).expect("a test reads this file");
    Taxonomy { classes: it.classes, top25: it.top25.unwrap_or_default() }
});

#[derive(Debug, Clone)]
pub struct Taxonomy {
    pub classes: Vec<Class>,
    pub top25: Ranking,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub id: String,
    #[serde(default)]
    pub title: String,
    /// The first is the usual one.
    #[serde(default, deserialize_with = "cwes")]
    pub cwe: Vec<u32>,
    /// Sections and requirements of OWASP ASVS.
    #[serde(default)]
    pub asvs: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ranking {
    pub edition: String,
    /// The gravest first.
    pub weaknesses: Vec<Weakness>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weakness {
    pub cwe: u32,
    pub title: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "$comment")]
    _comment: Option<String>,
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    classes: Vec<Class>,
    top25: Option<Ranking>,
}

impl Default for Taxonomy {
    /// The built-in one.
    fn default() -> Self {
        BUILT_IN.clone()
    }
}

impl Taxonomy {
    /// The built-in one, extended by the file in this folder of detectors if it has one.
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let mut taxonomy = Self::default();
        if path.exists() || path.is_symlink() {
            taxonomy
                .extend(FORMAT.read(&path)?)
                .map_err(|why| Error::input(format!("{}: {why}", path.display()), FORMAT.remedy))?;
        }
        Ok(taxonomy)
    }

    /// By its id or title, or by a weakness written as `CWE-89`, in any letter case.
    pub fn class(&self, name: &str) -> Option<&Class> {
        let name = name.trim();
        let by = |key: fn(&Class) -> &String| {
            self.classes.iter().rfind(|it| key(it).eq_ignore_ascii_case(name))
        };
        let by_cwe =
            || self.class_of_cwe(cwe_number(name).filter(|_| !name.starts_with(char::is_numeric))?);
        // A project may have given a weakness or a title to a class of its own.
        by_cwe().or_else(|| by(|it| &it.id)).or_else(|| by(|it| &it.title))
    }

    pub fn class_of_cwe(&self, cwe: u32) -> Option<&Class> {
        self.classes.iter().find(|it| it.cwe.contains(&cwe))
    }

    /// The id of the class that is meant, or the name itself if it is none of these.
    pub fn id<'a>(&'a self, name: &'a str) -> &'a str {
        self.class(name).map_or(name.trim(), |it| &it.id)
    }

    /// The class for a cell: a known one's id, or `CWE-90` for a weakness that has none.
    pub fn resolve(&self, name: &str) -> Result<String> {
        let weakness = cwe_number(name).filter(|_| !name.trim().starts_with(char::is_numeric));
        let known = self.class(name).map(|it| it.id.clone());
        known.or(weakness.map(|it| format!("CWE-{it}"))).ok_or_else(|| {
            let all: Vec<_> =
                self.classes.iter().map(|it| format!("{} {}", it.id, it.title)).collect();
            let remedy =
                format!("Give a weakness such as CWE-89, or one of:\n  {}", all.join("\n  "));
            Error::input(format!("`{name}` is no class"), remedy)
        })
    }

    /// A known id adds to its class. A weakness belongs to the class that named it last.
    fn extend(&mut self, own: Written) -> std::result::Result<(), String> {
        for (at, class) in own.classes.iter().enumerate() {
            let (id, is_same) = (&class.id, |it: &Class| it.id.eq_ignore_ascii_case(&class.id));
            let is_word =
                !id.is_empty() && id.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
            if !is_word || [ANY_CLASS, OTHER_CLASS].iter().any(|it| it.eq_ignore_ascii_case(id)) {
                return Err(format!("class {}: `{id}` cannot be an id", at + 1));
            } else if own.classes[..at].iter().any(is_same) {
                return Err(format!("class {}: `{id}` is listed twice", at + 1));
            }
            for other in self.classes.iter_mut().filter(|it| !is_same(it)) {
                other.cwe.retain(|it| !class.cwe.contains(it));
            }
            match self.classes.iter_mut().find(|it| is_same(it)) {
                Some(known) => known.add(class),
                None if class.title.trim().is_empty() => {
                    return Err(format!("class {}: `{id}` is new, and has no `title`", at + 1));
                }
                None => self.classes.push(class.clone()),
            }
        }
        if let Some(ranking) = own.top25 {
            self.top25 = ranking;
        }
        Ok(())
    }
}

impl Class {
    fn add(&mut self, more: &Self) {
        fn join<T: PartialEq + Clone>(list: &mut Vec<T>, more: &[T]) {
            let new: Vec<T> = more.iter().filter(|it| !list.contains(it)).cloned().collect();
            list.extend(new);
        }
        if !more.title.trim().is_empty() {
            self.title.clone_from(&more.title);
        }
        join(&mut self.cwe, &more.cwe);
        join(&mut self.asvs, &more.asvs);
    }
}

/// From `89`, `CWE-89`, `CWE-89: SQL injection` or `external/cwe/cwe-089`.
pub fn cwe_number(text: &str) -> Option<u32> {
    let text = text.trim().to_ascii_lowercase();
    let Some(rest) = text.trim_start_matches("external/cwe/").strip_prefix("cwe") else {
        return text.parse().ok();
    };
    rest.trim_start_matches(['-', ' ', '_']).split([':', ' ']).next()?.parse().ok()
}

fn cwes<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<u32>, D::Error> {
    let number = |it: serde_json::Value| {
        cwe_number(&it.as_str().map_or_else(|| it.to_string(), str::to_owned))
            .ok_or_else(|| de::Error::custom(format!("{it} is no CWE")))
    };
    Vec::deserialize(deserializer)?.into_iter().map(number).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn extended(classes: Value) -> std::result::Result<Taxonomy, String> {
        let mut taxonomy = Taxonomy::default();
        taxonomy.extend(serde_json::from_value(json!({"classes": classes})).unwrap())?;
        Ok(taxonomy)
    }

    #[test]
    fn every_class_is_mapped_and_no_weakness_has_two_classes() {
        let taxonomy = Taxonomy::default();
        for (at, class) in taxonomy.classes.iter().enumerate() {
            assert!([format!("S{}", at + 1), format!("CWE-{}", class.cwe[0])].contains(&class.id));
            assert!(!class.cwe.is_empty() && !class.asvs.is_empty());
            assert!(class.cwe.iter().all(|&it| taxonomy.class_of_cwe(it).unwrap().id == class.id));
        }
        assert_eq!(taxonomy.top25.weaknesses.len(), 25);
    }

    #[test]
    fn a_class_is_found_by_id_title_or_weakness() {
        let taxonomy = Taxonomy::default();
        for name in [" s4", "sql injection", "CWE-89: Improper", "external/cwe/cwe-089"] {
            assert_eq!(taxonomy.id(name), "S4");
        }
        assert_eq!(["89", "CWE-890"].map(|it| taxonomy.id(it)), ["89", "CWE-890"]);
    }

    #[test]
    fn a_project_adds_classes_and_moves_weaknesses() {
        let taxonomy = extended(json!([
            {"id": "nosql", "title": "NoSQL injection", "cwe": ["CWE-943"]},
            {"id": "s14", "cwe": [94, 78]},
        ]));
        let taxonomy = taxonomy.unwrap();
        assert_eq!(["CWE-943", "CWE-94"].map(|it| taxonomy.id(it)), ["nosql", "S14"]);
        assert_eq!(taxonomy.class("Command injection").unwrap().cwe, [78, 77, 88, 94]);
        for bad in [
            json!([{"id": "new"}]),
            json!([{"id": "Any", "title": "All"}]),
            json!([{"id": "S1"}, {"id": "s1"}]),
        ] {
            assert!(extended(bad).is_err());
        }
    }
}
